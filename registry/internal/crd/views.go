package crd

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"sync"
	"time"

	autoscalingv1 "k8s.io/api/autoscaling/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apiextensions-apiserver/pkg/registry/customresource/tableconvertor"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/duration"
	"k8s.io/apiserver/pkg/registry/rest"
	"k8s.io/client-go/util/jsonpath"

	"github.com/minikubeapi/minikube-api/registry/internal/kinds"
)

// The views of an object (its Scale, its selectable fields, its row in a table) are code for a built-in
// kind. A CRD gives paths instead, such as .spec.size.

func steps(path string) []string { return strings.Split(strings.TrimPrefix(path, "."), ".") }

func scaleAt(paths *apiextensionsv1.CustomResourceSubresourceScale) *kinds.Scale {
	if paths == nil {
		return nil
	}
	replicasPath := steps(paths.SpecReplicasPath)
	return &kinds.Scale{
		ReplicasPath: replicasPath,
		Get: func(obj kinds.Object) (*autoscalingv1.Scale, error) {
			wanted, found, wantedErr := unstructured.NestedInt64(content(obj), replicasPath...)
			if !found {
				wanted = kinds.NoReplicas
			}
			actual, _, actualErr := unstructured.NestedInt64(content(obj), steps(paths.StatusReplicasPath)...)
			scale := &autoscalingv1.Scale{}
			scale.Spec.Replicas, scale.Status.Replicas = int32(wanted), int32(actual)
			var selectorErr error
			if paths.LabelSelectorPath != nil {
				scale.Status.Selector, _, selectorErr = unstructured.NestedString(content(obj), steps(*paths.LabelSelectorPath)...)
			}
			return scale, cmp.Or(wantedErr, actualErr, selectorErr)
		},
		Set: func(obj kinds.Object, replicas int32) error {
			return unstructured.SetNestedField(content(obj), int64(replicas), replicasPath...)
		},
	}
}

func replicasPaths(c *crd) map[string][]string {
	paths := map[string][]string{}
	for _, v := range c.Spec.Versions {
		apiVersion := c.Spec.Group + "/" + v.Name
		paths[apiVersion] = nil
		if v.Subresources != nil && v.Subresources.Scale != nil {
			paths[apiVersion] = steps(v.Subresources.Scale.SpecReplicasPath)
		}
	}
	return paths
}

func selectable(selectors []apiextensionsv1.SelectableField) func(kinds.Object) fields.Set {
	if len(selectors) == 0 {
		return nil
	}
	return func(obj kinds.Object) fields.Set {
		set := fields.Set{}
		for _, selector := range selectors {
			name := strings.TrimPrefix(selector.JSONPath, ".")
			set[name] = ""
			if value, _, _ := unstructured.NestedFieldNoCopy(content(obj), steps(name)...); value != nil {
				set[name] = fmt.Sprint(value)
			}
		}
		return set
	}
}

func tableOf(columns []apiextensionsv1.CustomResourceColumnDefinition) func([]kinds.Object, time.Time) (*metav1.Table, error) {
	if len(columns) == 0 {
		columns = []apiextensionsv1.CustomResourceColumnDefinition{{Name: "Age", Type: "date", JSONPath: ".metadata.creationTimestamp"}}
	}
	printer := sync.OnceValue(func() rest.TableConvertor {
		printer, _ := tableconvertor.New(columns) // With a path that it cannot parse, it prints the columns before it.
		return printer
	})
	return func(objs []kinds.Object, now time.Time) (*metav1.Table, error) {
		list := &unstructured.UnstructuredList{}
		for _, obj := range objs {
			list.Items = append(list.Items, *obj.(*unstructured.Unstructured))
		}
		table, err := printer().ConvertToTable(context.Background(), list, nil)
		if err != nil {
			return nil, err
		}
		for i := range table.Rows {
			table.Rows[i].Object = runtime.RawExtension{}
			redate(table.Rows[i].Cells[1:], columns, objs[i], now)
		}
		return table, nil
	}
}

// redate counts the ages in a row by the cluster's clock, where the printer has used the system's.
func redate(cells []any, columns []apiextensionsv1.CustomResourceColumnDefinition, obj kinds.Object, now time.Time) {
	for i, cell := range cells {
		path := jsonpath.New(columns[i].Name)
		if columns[i].Type != "date" || cell == nil || path.Parse("{"+columns[i].JSONPath+"}") != nil {
			continue
		}
		var at metav1.Time
		found, _ := path.AllowMissingKeys(true).FindResults(content(obj)) // The printer has found it.
		if at.UnmarshalQueryParameter(fmt.Sprint(found[0][0])) == nil && !at.IsZero() {
			cells[i] = duration.HumanDuration(now.Sub(at.Time))
		}
	}
}
