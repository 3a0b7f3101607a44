package kubelet

import (
	"cmp"
	"context"
	"time"

	authenticationv1 "k8s.io/api/authentication/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/minikubeapi/minikube-api/internal/kubelet/podconfig"
	"github.com/minikubeapi/minikube-api/internal/loop"
)

// tokens are those that a Pod's volumes hold. A map is replaced, and never changed.
type tokens map[podconfig.TokenKey]podconfig.Token

// fetchTokens asks the API for the tokens that a Pod lacks, or that have used up most of their life. No timer
// brings that about: it is enough that a token is fresh whenever somebody runs a command that could read it.
func (f *Fleet) fetchTokens(ctx context.Context, pod *corev1.Pod) (fetched tokens) {
	if len(pod.Spec.Volumes) == 0 || f.byName[pod.Spec.NodeName] == nil {
		return nil
	}
	var held tokens
	f.locked(func() {
		if s := f.sandboxes[loop.KeyOf(pod)]; s != nil && s.pod.UID == pod.UID {
			held = s.tokens
		}
	})
	fetched = tokens{}
	for i, v := range pod.Spec.Volumes {
		sources, _, _ := podconfig.Projections(&pod.Spec.Volumes[i])
		for _, source := range sources {
			if wanted := source.ServiceAccountToken; wanted != nil {
				key := podconfig.TokenKey{Volume: v.Name, Path: wanted.Path}
				fetched[key] = f.refreshToken(ctx, pod, wanted, held[key])
			}
		}
	}
	return fetched
}

func (f *Fleet) refreshToken(ctx context.Context, pod *corev1.Pod, wanted *corev1.ServiceAccountTokenProjection, held podconfig.Token) podconfig.Token {
	now := f.clock.Now()
	if now.Before(held.Refresh) {
		return held
	}
	request := &authenticationv1.TokenRequest{Spec: authenticationv1.TokenRequestSpec{
		ExpirationSeconds: wanted.ExpirationSeconds,
		// The token stops working when the Pod is gone.
		BoundObjectRef: &authenticationv1.BoundObjectReference{APIVersion: "v1", Kind: "Pod", Name: pod.Name, UID: pod.UID},
	}}
	if wanted.Audience != "" {
		request.Spec.Audiences = []string{wanted.Audience}
	}
	accounts := f.kubelet.Client().CoreV1().ServiceAccounts(pod.Namespace)
	issued, err := accounts.CreateToken(ctx, cmp.Or(pod.Spec.ServiceAccountName, "default"), request, metav1.CreateOptions{})
	if err != nil {
		held.Err = err
		return held
	}
	return podconfig.Token{Value: issued.Status.Token, Refresh: now.Add(time.Until(issued.Status.ExpirationTimestamp.Time) / 5 * 4)}
}

// failure returns why some token could not be had, if one could not.
func (t tokens) failure() error {
	for _, token := range t {
		if token.Err != nil {
			return token.Err
		}
	}
	return nil
}
