package chaos

import (
	"context"
	"encoding/json"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

// Custom objects come and go throughout, each the owner of a Secret, which the garbage collector must remove.
const (
	customVersion = "chaos.minikube-api.example/v1"
	definition    = `{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: owners.chaos.minikube-api.example},
		spec: {group: chaos.minikube-api.example, scope: Namespaced, names: {kind: Owner, plural: owners},
		versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]}}`
)

func (r *run) define(ctx context.Context) error {
	return r.api.Discovery().RESTClient().Patch(types.ApplyYAMLPatchType).
		AbsPath("/apis/apiextensions.k8s.io/v1/customresourcedefinitions/owners.chaos.minikube-api.example").
		Param("fieldManager", ours).Body([]byte(definition)).Do(ctx).Error()
}

func (r *run) owners() string {
	return "/apis/" + customVersion + "/namespaces/" + r.namespace + "/owners"
}

func (r *run) keepOwning(ctx context.Context) {
	for live := true; live; live = sleep(ctx, scaleInterval) {
		if r.deleteOwners(ctx) == nil && r.createOwner(ctx) == nil {
			r.owned++
		}
	}
}

func (r *run) createOwner(ctx context.Context) error {
	body := fmt.Appendf(nil, `{"apiVersion":%q,"kind":"Owner","metadata":{"generateName":"owner-"}}`, customVersion)
	answer, err := r.api.Discovery().RESTClient().Post().AbsPath(r.owners()).SetHeader("Content-Type", "application/json").Body(body).DoRaw(ctx)
	if err != nil {
		return err
	}
	var owner metav1.PartialObjectMetadata
	if err := json.Unmarshal(answer, &owner); err != nil {
		return err
	}
	_, err = r.api.CoreV1().Secrets(r.namespace).Create(ctx, &corev1.Secret{ObjectMeta: metav1.ObjectMeta{
		Name: owner.Name, OwnerReferences: []metav1.OwnerReference{*metav1.NewControllerRef(&owner, owner.GroupVersionKind())},
	}}, metav1.CreateOptions{})
	return err
}

func (r *run) deleteOwners(ctx context.Context) error {
	return r.api.Discovery().RESTClient().Delete().AbsPath(r.owners()).Do(ctx).Error()
}

// uncollected names the Secrets that are left.
func (r *run) uncollected(ctx context.Context) (left []string, _ error) {
	secrets, err := r.api.CoreV1().Secrets(r.namespace).List(ctx, metav1.ListOptions{})
	if err != nil {
		return nil, err
	}
	for _, secret := range secrets.Items {
		left = append(left, fmt.Sprintf("Secret %s has outlived its owner", secret.Name))
	}
	return left, nil
}
