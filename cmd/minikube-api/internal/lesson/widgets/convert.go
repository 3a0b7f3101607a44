package widgets

import (
	"encoding/json"
	"fmt"
	"net/http"
	"time"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
)

// sizeField is what each version calls the one field.
var sizeField = map[string]string{"v1": "size", "v2": "count"}

// ServeHTTP answers one ConversionReview.
func (h Webhook) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var review apiextensionsv1.ConversionReview
	if err := json.NewDecoder(r.Body).Decode(&review); err != nil || review.Request == nil {
		http.Error(w, "the body is not a ConversionReview with a request", http.StatusBadRequest)
		return
	}
	h.Say("asked for %d in %s", len(review.Request.Objects), review.Request.DesiredAPIVersion)
	select {
	case <-time.After(h.Delay):
	case <-r.Context().Done():
		return
	}
	review.Request, review.Response = nil, answer(review.Request)
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(&review) // Only the connection can fail, and then nobody is listening.
}

func answer(request *apiextensionsv1.ConversionRequest) *apiextensionsv1.ConversionResponse {
	response := &apiextensionsv1.ConversionResponse{UID: request.UID, Result: metav1.Status{Status: metav1.StatusSuccess}}
	for _, object := range request.Objects {
		widget, err := convert(object.Raw, request.DesiredAPIVersion)
		if err != nil {
			response.Result = metav1.Status{Status: metav1.StatusFailure, Message: err.Error()}
			break
		}
		response.ConvertedObjects = append(response.ConvertedObjects, runtime.RawExtension{Object: widget})
	}
	return response
}

func convert(raw []byte, apiVersion string) (*unstructured.Unstructured, error) {
	widget := &unstructured.Unstructured{}
	if err := widget.UnmarshalJSON(raw); err != nil {
		return nil, err
	}
	from := widget.GroupVersionKind().Version
	widget.SetAPIVersion(apiVersion)
	to := widget.GroupVersionKind().Version
	if sizeField[from] == "" || sizeField[to] == "" {
		return nil, fmt.Errorf("cannot convert %s to %s: this webhook knows only v1 and v2", from, to)
	}
	spec, _ := widget.Object["spec"].(map[string]any)
	if size, found := spec[sizeField[from]]; found {
		delete(spec, sizeField[from])
		spec[sizeField[to]] = size
	}
	return widget, nil
}
