package project

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/kyaml/filesys"

	"github.com/minikubeapi/minikube-api/internal/manifest"
)

// placeholder is the namespace that Kubebuilder's folders name, and that only config/default replaces.
const placeholder = "system"

// Load applies files and folders. A folder that has a kustomization is built first.
func Load(ctx context.Context, admin *rest.Config, paths ...string) error {
	documents, err := read(paths)
	if err != nil {
		return err
	}
	return apply(ctx, admin, documents)
}

func apply(ctx context.Context, admin *rest.Config, documents []manifest.Document) error {
	client, err := manifest.NewClient(admin)
	if err == nil {
		_, err = client.ApplyAll(ctx, documents)
	}
	return err
}

func read(paths []string) (documents []manifest.Document, err error) {
	if len(paths) == 0 {
		return nil, errors.New("no file or folder is named")
	}
	for _, path := range paths {
		var found []manifest.Document
		if hasKustomization(path) {
			found, err = build(path)
		} else {
			found, err = manifest.Read(manifest.Disk, path)
		}
		if err != nil {
			return nil, err
		}
		documents = append(documents, found...)
	}
	return documents, nil
}

func hasKustomization(dir string) bool {
	return slices.ContainsFunc(konfig.RecognizedKustomizationFileNames(), func(name string) bool {
		_, err := os.Stat(filepath.Join(dir, name))
		return err == nil
	})
}

// building guards the schema that kustomize keeps in a global variable.
var building sync.Mutex

func build(dir string) ([]manifest.Document, error) {
	building.Lock()
	defer building.Unlock()
	options := krusty.MakeDefaultOptions()
	options.Reorder = krusty.ReorderOptionLegacy // as in kubectl: webhooks go last, and so stand in nothing's way
	objects, err := krusty.MakeKustomizer(options).Run(filesys.MakeFsOnDisk(), dir)
	if err != nil {
		return nil, fmt.Errorf("the kustomization in %s: %w", dir, err)
	}
	text, err := objects.AsYaml()
	if err != nil {
		return nil, fmt.Errorf("the kustomization in %s: %w", dir, err)
	}
	documents, err := manifest.Parse("the kustomization in "+dir, text)
	if err == nil && len(documents) == 0 {
		err = fmt.Errorf("the kustomization in %s gives no objects", dir)
	}
	if slices.ContainsFunc(documents, func(d manifest.Document) bool { return d.Object.GetNamespace() == placeholder }) {
		documents = withNamespace(documents, placeholder)
	}
	return documents, err
}

// withNamespace adds a Namespace to documents that do not define it.
func withNamespace(documents []manifest.Document, name string) []manifest.Document {
	if slices.ContainsFunc(documents, func(d manifest.Document) bool { return d.Object.GetKind() == "Namespace" && d.Object.GetName() == name }) {
		return documents
	}
	namespace := &unstructured.Unstructured{Object: map[string]any{"apiVersion": "v1", "kind": "Namespace"}}
	namespace.SetName(name)
	return append(documents, manifest.Document{Object: namespace, Place: "the manifests' namespace", IfAbsent: true})
}
