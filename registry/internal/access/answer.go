package access

import (
	"context"

	authenticationv1 "k8s.io/api/authentication/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/minikubeapi/minikube-api/registry/internal/kinds"
)

// Answer fills in the status of a kind that is a question. The subject is the object that the URL names, if any.
func (g *Guard) Answer(ctx context.Context, namespace string, question, subject kinds.Object) (kinds.Object, error) {
	if request, is := question.(*authenticationv1.TokenRequest); is {
		return request, g.IssueToken(ctx, subject.(*corev1.ServiceAccount), request)
	}
	return g.Review(ctx, namespace, question)
}
