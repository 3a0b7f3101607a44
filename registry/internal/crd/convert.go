package crd

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	apivalidation "k8s.io/apimachinery/pkg/api/validation"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	metavalidation "k8s.io/apimachinery/pkg/apis/meta/v1/validation"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/uuid"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/utils/ptr"

	"github.com/minikubeapi/minikube-api/registry/internal/kinds"
	"github.com/minikubeapi/minikube-api/registry/internal/webhook"
)

// conversionTime is fixed: unlike an admission webhook, this one has no timeoutSeconds and no failurePolicy.
const conversionTime = 30 * time.Second

func (v *version) Remote() bool {
	return v.resource.crd.Spec.Conversion.Strategy == apiextensionsv1.WebhookConverter
}

// Convert changes, in place, the objects that are in another version. They lose the fields that this one does not have.
func (v *version) Convert(ctx context.Context, objs []kinds.Object) ([]kinds.Object, error) {
	changed, err := v.convertUnpruned(ctx, objs)
	if err != nil {
		return nil, err
	}
	for _, obj := range changed {
		if _, err := v.shape().prune(obj.Object, false); err != nil {
			return nil, err
		}
	}
	return objs, nil
}

// convertUnpruned returns the objects that it changed. Without a webhook only their apiVersion changes.
func (v *version) convertUnpruned(ctx context.Context, objs []kinds.Object) (foreign []*unstructured.Unstructured, err error) {
	for _, obj := range objs {
		switch from := v.resource.version(apiVersionOf(obj)); {
		case from == nil:
			return nil, fmt.Errorf("request to convert CR from an invalid group/version: %s", apiVersionOf(obj))
		case from != v:
			foreign = append(foreign, obj.(*unstructured.Unstructured))
		}
	}
	if len(foreign) > 0 && v.Remote() {
		if err := v.resource.webhooks.convert(ctx, foreign, v); err != nil {
			return nil, err
		}
	}
	for _, obj := range foreign {
		obj.SetAPIVersion(v.apiVersion())
	}
	return foreign, nil
}

// webhooks calls one server's conversion webhooks, and measures them.
type webhooks struct {
	client   *webhook.Client
	requests *prometheus.CounterVec
	latency  *prometheus.HistogramVec
}

func newWebhooks(client *webhook.Client, registry prometheus.Registerer) *webhooks {
	w := &webhooks{
		client: client,
		requests: prometheus.NewCounterVec(prometheus.CounterOpts{
			Name: "apiserver_conversion_webhook_request_total", Help: "Calls to conversion webhooks, by how they ended.",
		}, []string{"result"}),
		latency: prometheus.NewHistogramVec(prometheus.HistogramOpts{
			Name: "apiserver_crd_conversion_webhook_duration_seconds", Help: "How long conversion webhooks took to answer.",
			Buckets: prometheus.ExponentialBuckets(0.001, 2, 15),
		}, []string{"crd_name", "from_version", "to_version", "succeeded"}),
	}
	registry.MustRegister(w.requests, w.latency)
	return w
}

// convert runs on the goroutine of the request that needs it, so a slow webhook delays nobody else.
func (w *webhooks) convert(ctx context.Context, objs []*unstructured.Unstructured, to *version) error {
	from, start := objs[0].GroupVersionKind(), time.Now()
	err := w.review(ctx, objs, to)
	w.latency.WithLabelValues(to.resource.crd.Name, from.Version, to.gvk.Version, strconv.FormatBool(err == nil)).
		Observe(time.Since(start).Seconds())
	if err != nil {
		w.requests.WithLabelValues("failure").Inc()
		// The cause is not wrapped, or the webhook's timeout would pass for the request's own.
		return fmt.Errorf("conversion webhook for %v failed: %s", from, err.Error())
	}
	w.requests.WithLabelValues("success").Inc()
	return nil
}

func (w *webhooks) review(ctx context.Context, objs []*unstructured.Unstructured, to *version) error {
	c := to.resource.crd
	question := apiextensionsv1.ConversionReview{
		TypeMeta: metav1.TypeMeta{Kind: "ConversionReview", APIVersion: apiextensionsv1.GroupName + "/" + reviewVersion(c)},
		Request:  &apiextensionsv1.ConversionRequest{UID: uuid.NewUUID(), DesiredAPIVersion: to.apiVersion()},
	}
	for _, obj := range objs {
		question.Request.Objects = append(question.Request.Objects, runtime.RawExtension{Object: obj})
	}
	var answer apiextensionsv1.ConversionReview
	if err := w.client.Call(ctx, conversionEndpoint(c), conversionTime, &question, &answer); err != nil {
		return err
	}
	if err := checkAnswer(&question, &answer); err != nil {
		return err
	}
	for i, converted := range answer.Response.ConvertedObjects {
		if err := adopt(objs[i], converted.Raw, to); err != nil {
			return fmt.Errorf("invalid converted object at index %d: %w", i, err)
		}
	}
	return nil
}

// reviewVersion picks the first that the webhook offers. The two have the same fields.
func reviewVersion(c *crd) string {
	offered := ptr.Deref(c.Spec.Conversion.Webhook, apiextensionsv1.WebhookConversion{}).ConversionReviewVersions
	if i := slices.IndexFunc(offered, func(v string) bool { return v == "v1" || v == "v1beta1" }); i >= 0 {
		return offered[i]
	}
	return "v1"
}

func conversionEndpoint(c *crd) webhook.Endpoint {
	conversion := c.Spec.Conversion.Webhook
	if conversion == nil || conversion.ClientConfig == nil {
		return webhook.Endpoint{}
	}
	to := webhook.Endpoint{URL: ptr.Deref(conversion.ClientConfig.URL, ""), CABundle: conversion.ClientConfig.CABundle}
	if service := conversion.ClientConfig.Service; service != nil {
		to.Namespace, to.Service = service.Namespace, service.Name
		to.Port, to.Path = ptr.Deref(service.Port, 443), ptr.Deref(service.Path, "")
	}
	return to
}

func checkAnswer(question, answer *apiextensionsv1.ConversionReview) error {
	strict := question.GroupVersionKind().Version == "v1" // v1beta1 never had to echo the type or the UID.
	switch request, response := question.Request, answer.Response; {
	case strict && answer.TypeMeta != question.TypeMeta:
		return fmt.Errorf("expected webhook response of %v, got %v", question.GroupVersionKind(), answer.GroupVersionKind())
	case response == nil:
		return errors.New("no response provided")
	case strict && response.UID != request.UID:
		return fmt.Errorf("expected response.uid=%q, got %q", request.UID, response.UID)
	case response.Result.Status != metav1.StatusSuccess:
		return errors.New(cmp.Or(response.Result.Message, "response.result.status was '"+response.Result.Status+"', not 'Success'"))
	case len(response.ConvertedObjects) != len(request.Objects):
		return fmt.Errorf("returned %d objects, expected %d", len(response.ConvertedObjects), len(request.Objects))
	}
	return nil
}

// adopt replaces obj by the webhook's version of it. Of the metadata, only labels and annotations may differ.
func adopt(obj *unstructured.Unstructured, raw []byte, to *version) error {
	converted := &unstructured.Unstructured{}
	if err := converted.UnmarshalJSON(raw); err != nil {
		return err
	}
	identity := func(u *unstructured.Unstructured) string {
		return fmt.Sprintf("%s %s/%s with UID %q", u.GetKind(), u.GetNamespace(), u.GetName(), u.GetUID())
	}
	if converted.GetAPIVersion() != to.apiVersion() {
		return fmt.Errorf("invalid groupVersion (expected %s, received %s)", to.apiVersion(), converted.GetAPIVersion())
	}
	if identity(converted) != identity(obj) {
		return fmt.Errorf("expected %s, received %s", identity(obj), identity(converted))
	}
	labels, labelsErr := changedMap(obj, converted, "labels", metavalidation.ValidateLabels)
	annotations, annotationsErr := changedMap(obj, converted, "annotations", apivalidation.ValidateAnnotations)
	if err := cmp.Or(labelsErr, annotationsErr); err != nil {
		return err
	}
	delete(converted.Object, "metadata")
	if metadata, found := obj.Object["metadata"]; found { // An apply converts parts of objects.
		converted.Object["metadata"] = metadata
	}
	converted.SetLabels(labels)
	converted.SetAnnotations(annotations)
	obj.Object = converted.Object
	return nil
}

// changedMap returns the converted object's labels or annotations, which it checks if the webhook changed them.
func changedMap(obj, converted *unstructured.Unstructured, name string,
	check func(map[string]string, *field.Path) field.ErrorList,
) (map[string]string, error) {
	before, _, _ := unstructured.NestedNullCoercingStringMap(obj.Object, "metadata", name)
	after, _, err := unstructured.NestedNullCoercingStringMap(converted.Object, "metadata", name)
	if err != nil || maps.Equal(before, after) {
		return after, err
	}
	return after, check(after, field.NewPath("metadata", name)).ToAggregate()
}
