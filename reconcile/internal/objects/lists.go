package objects

import (
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/minikubeapi/minikube-api/internal/loop"
)

// Where returns the items that pass a test, in a new slice.
func Where[T any](items []T, test func(T) bool) []T {
	var passed []T
	for _, item := range items {
		if test(item) {
			passed = append(passed, item)
		}
	}
	return passed
}

// Count counts the items that pass a test.
func Count[T any](items []T, test func(T) bool) (n int32) {
	for _, item := range items {
		if test(item) {
			n++
		}
	}
	return n
}

// Without returns the items but one, in a new slice.
func Without[T comparable](items []T, unwanted T) []T {
	return Where(items, func(item T) bool { return item != unwanted })
}

// OldestFirst orders objects by when they were created, and then by name.
func OldestFirst[T metav1.Object](a, b T) int {
	if order := a.GetCreationTimestamp().Compare(b.GetCreationTimestamp().Time); order != 0 {
		return order
	}
	return strings.Compare(a.GetName(), b.GetName())
}

// Keys returns the objects' own keys.
func Keys[T loop.Object](objects []T) (keys []loop.Key) {
	for _, obj := range objects {
		keys = append(keys, loop.KeyOf(obj))
	}
	return keys
}

// Strings returns keys as the values of an index.
func Strings(keys []loop.Key) (values []string) {
	for _, key := range keys {
		values = append(values, key.String())
	}
	return values
}
