package httpapi

import (
	"context"
	"net/http"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/minikubeapi/minikube-api/internal/audit"
	"github.com/minikubeapi/minikube-api/registry/internal/respond"
	"github.com/minikubeapi/minikube-api/registry/internal/verbs"
)

// write serves a create, an update or a patch.
func (a *api) write(w http.ResponseWriter, r *http.Request, t verbs.Target, verb func(context.Context, *verbs.Write) (verbs.Result, error)) error {
	// This comes first, so that nothing is written for a client who could not be told.
	out, err := negotiate(r, t.View(), respond.AsMetadata)
	if err != nil {
		return err
	}
	write, err := readWrite(r, t)
	if err != nil {
		return err
	}
	result, err := verb(r.Context(), write)
	infoOf(r).Name = write.Name // The URL of a create does not have it, and the request log wants it.
	if err != nil {
		return err
	}
	audit.From(r.Context()).Revision = result.Revision
	code := http.StatusOK
	if result.Created {
		code = http.StatusCreated
	}
	if result.Object == nil {
		return out.success(w, code, &metav1.Status{Code: int32(code)})
	}
	infoOf(r).Name = result.Object.GetName() // It may have been generated.
	return out.object(w, code, result.Object)
}

func (a *api) delete(w http.ResponseWriter, r *http.Request, t verbs.Target) error {
	out, err := negotiate(r, t.Kind, respond.AsMetadata)
	if err != nil {
		return err
	}
	options, err := deleteOptions(r)
	if err != nil {
		return err
	}
	result, err := a.Verbs.Delete(r.Context(), t, options)
	if err != nil {
		return err
	}
	audit.From(r.Context()).Revision = result.Revision
	if orphan := options.OrphanDependents; !result.Removed && orphan != nil && !*orphan { //nolint:staticcheck // Old clients still send it.
		return out.object(w, http.StatusAccepted, result.Object)
	}
	if !result.Removed || t.Kind.ReturnDeleted {
		return out.object(w, http.StatusOK, result.Object)
	}
	return out.success(w, http.StatusOK, &metav1.Status{Details: &metav1.StatusDetails{
		Name: t.Name, Group: t.Kind.GVK.Group, Kind: t.Kind.Resource, UID: result.Object.GetUID(),
	}})
}

func (a *api) deleteCollection(w http.ResponseWriter, r *http.Request, t verbs.Target) error {
	out, err := negotiate(r, t.Kind, respond.AsMetadataList)
	if err != nil {
		return err
	}
	which, err := listOptions(r)
	if err != nil {
		return err
	}
	options, err := deleteOptions(r)
	if err != nil {
		return err
	}
	list, err := a.Verbs.DeleteCollection(r.Context(), t, which, options)
	if err != nil {
		return err
	}
	return out.list(w, list)
}
