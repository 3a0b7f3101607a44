package httpapi

import (
	"net/http"

	"github.com/minikubeapi/minikube-api/registry/internal/respond"
	"github.com/minikubeapi/minikube-api/registry/internal/verbs"
)

func (a *api) get(w http.ResponseWriter, r *http.Request, t verbs.Target) error {
	out, err := negotiate(r, t.View(), respond.AsMetadata)
	if err != nil {
		return err
	}
	version := r.URL.Query().Get("resourceVersion")
	if t.Subresource == "scale" {
		scale, err := a.Verbs.GetScale(r.Context(), t, version)
		if err != nil {
			return err
		}
		return out.object(w, http.StatusOK, scale)
	}
	item, err := a.Verbs.Get(r.Context(), t, version)
	if err != nil {
		return err
	}
	data, err := out.appendItem(nil, item)
	if err != nil {
		return err
	}
	return out.Write(w, http.StatusOK, data)
}

func (a *api) list(w http.ResponseWriter, r *http.Request, t verbs.Target) error {
	out, err := negotiate(r, t.Kind, respond.AsMetadataList)
	if err != nil {
		return err
	}
	options, err := listOptions(r)
	if err != nil {
		return err
	}
	list, err := a.Verbs.List(r.Context(), t, options)
	if err != nil {
		return err
	}
	return out.list(w, list)
}

// usage serves metrics.k8s.io, whose objects are measured and not stored.
func (a *api) usage(w http.ResponseWriter, r *http.Request) error {
	options, err := listOptions(r)
	if err != nil {
		return err
	}
	measured, err := a.Usage.Answer(r.Context(), infoOf(r), options)
	if err != nil {
		return err
	}
	return answer(w, r, measured)
}
