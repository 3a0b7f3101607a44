package httpapi

import "net/http"

func (a *api) openAPIV2(w http.ResponseWriter, r *http.Request) error {
	return a.documents.ServeV2(w, r, a.catalog().All())
}

func (a *api) openAPIIndex(w http.ResponseWriter, _ *http.Request) error {
	paths := map[string]any{}
	for _, path := range a.groupVersionPaths() {
		paths[path] = map[string]string{"serverRelativeURL": "/openapi/v3/" + path}
	}
	return answerJSON(w, map[string]any{"paths": paths})
}

func (a *api) openAPIDocument(w http.ResponseWriter, r *http.Request) error {
	served := a.kindsOf(groupVersionOf(r))
	if len(served) == 0 {
		return errNoSuchPath
	}
	a.documents.Prune(a.catalog())
	return a.documents.ServeV3(w, r, served)
}
