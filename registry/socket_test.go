package registry_test

import (
	"encoding/base64"
	"encoding/json"
	"strings"
	"testing"

	"github.com/gorilla/websocket"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"

	"github.com/minikubeapi/minikube-api/registry"
	"github.com/minikubeapi/minikube-api/registry/internal/apitest"
)

func TestAWatchOverAWebSocketHasAMessageForEachEvent(t *testing.T) {
	t.Parallel()
	s := apitest.New(t, registry.Config{})
	const maps = "/api/v1/namespaces/default/configmaps"
	s.Create(maps, "metadata: {name: first}")
	s.Create(maps, "metadata: {name: second}")
	trust, err := rest.TLSConfigFor(s.Config)
	if err != nil {
		t.Fatal(err)
	}
	token := "base64url.bearer.authorization.k8s.io." + base64.RawURLEncoding.EncodeToString([]byte(s.Config.BearerToken))
	dialer := websocket.Dialer{TLSClientConfig: trust, Subprotocols: []string{token, "chosen"}}
	for mediaType, wantType := range map[string]int{"application/json": websocket.TextMessage, "application/vnd.kubernetes.protobuf": websocket.BinaryMessage} {
		socket, response, err := dialer.DialContext(t.Context(), "wss"+strings.TrimPrefix(s.Config.Host, "https")+maps+"?watch=true",
			map[string][]string{"Accept": {mediaType}})
		if err != nil || socket.Subprotocol() != "chosen" {
			t.Fatalf("the handshake gave %v, %v", response, err)
		}
		_ = response.Body.Close()
		for _, name := range []string{"first", "second"} {
			var event metav1.WatchEvent
			gotType, message, err := socket.ReadMessage()
			if gotType == websocket.TextMessage {
				err = json.Unmarshal(message, &event)
			} else if err == nil {
				err = event.Unmarshal(message)
			}
			if err != nil || gotType != wantType || event.Type != "ADDED" || !strings.Contains(string(event.Object.Raw), name) {
				t.Errorf("in %s, got the message %q of type %d, %v; want %s added", mediaType, message, gotType, err, name)
			}
		}
		_ = socket.Close()
	}
}
