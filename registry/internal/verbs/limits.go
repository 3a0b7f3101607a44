package verbs

import (
	"bytes"
	"encoding/json"
	"fmt"

	yaml "go.yaml.in/yaml/v3"
	"google.golang.org/protobuf/encoding/protowire"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"

	"github.com/minikubeapi/minikube-api/registry/internal/respond"
)

const (
	// MaxBody is the size of the largest request, in bytes.
	MaxBody = 3 << 20
	// maxDepth is far beyond any real object. Merging and validating cost more than their share on deep ones.
	maxDepth = 1000
)

// CheckBody refuses a body that is small in itself, but would be costly once decoded.
func CheckBody(body []byte, mediaType string) error {
	var depth int
	switch {
	case mediaType == runtime.ContentTypeProtobuf:
		depth = protobufDepth(bytes.TrimPrefix(body, []byte(respond.Magic)), 0)
	case mediaType == runtime.ContentTypeYAML, mediaType == string(types.ApplyYAMLPatchType) && !json.Valid(body):
		var document yaml.Node
		if err := yaml.Unmarshal(body, &document); err != nil {
			return apierrors.NewBadRequest("error decoding YAML: " + err.Error())
		}
		room := 2 * MaxBody
		if depth = expand(&document, 0, &room); room < 0 {
			return apierrors.NewRequestEntityTooLargeError(fmt.Sprintf("with its aliases expanded, the YAML is over %d bytes", MaxBody))
		}
	default:
		depth = jsonDepth(body)
	}
	if depth > maxDepth {
		return apierrors.NewBadRequest(fmt.Sprintf("the body is nested more than %d levels deep", maxDepth))
	}
	return nil
}

func jsonDepth(body []byte) (deepest int) {
	depth, quoted := 0, false
	for i := 0; i < len(body); i++ {
		switch c := body[i]; {
		case c == '"':
			quoted = !quoted
		case c == '\\':
			i++
		case quoted:
		case c == '{', c == '[':
			depth++
			deepest = max(deepest, depth)
		case c == '}', c == ']':
			depth--
		}
	}
	return deepest
}

// expand walks a document as if its aliases were copies, until it is too deep or has used up the room.
func expand(node *yaml.Node, depth int, room *int) int {
	if node.Alias != nil {
		node = node.Alias
	}
	*room -= len(node.Value) + 2
	deepest := depth
	for _, child := range node.Content {
		if deepest > maxDepth || *room < 0 {
			break
		}
		deepest = max(deepest, expand(child, depth+1, room))
	}
	return deepest
}

// protobufDepth takes each field that could be a message for one, since without the type there is no telling.
func protobufDepth(message []byte, depth int) int {
	deepest := depth
	for len(message) > 0 && deepest <= maxDepth {
		number, wireType, n := protowire.ConsumeTag(message)
		if n < 0 || wireType == protowire.StartGroupType {
			break
		}
		size := protowire.ConsumeFieldValue(number, wireType, message[n:])
		if size < 0 {
			break
		}
		if wireType == protowire.BytesType {
			inner, _ := protowire.ConsumeBytes(message[n:])
			deepest = max(deepest, protobufDepth(inner, depth+1))
		}
		message = message[n+size:]
	}
	return deepest
}
