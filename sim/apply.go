package sim

import (
	"context"
	"errors"
	"fmt"
	"io/fs"

	"k8s.io/apimachinery/pkg/runtime"

	"github.com/minikubeapi/minikube-api/internal/manifest"
)

// Outcome is what applying an object did.
type Outcome string

// The outcomes, in kubectl's words.
const (
	Created    Outcome = manifest.Created
	Configured Outcome = manifest.Configured
	Unchanged  Outcome = manifest.Unchanged
)

// Apply does what kubectl apply does with YAML or JSON, and returns an outcome for each object in it. Fields that
// others have set survive, and fields that the last manifest had and this one lacks are removed.
//
// Namespaces and CRDs go first, and a CRD is served by the time that Apply returns. An object that names no
// namespace goes in default. An unknown field is an error, and an error names its document.
func (c *Cluster) Apply(ctx context.Context, text string) ([]Outcome, error) {
	documents, err := manifest.Parse("the manifest", []byte(text))
	if err != nil {
		return nil, err
	}
	return c.apply(ctx, documents)
}

// ApplyFiles is [Cluster.Apply] for files, and for the .yaml, .yml and .json files directly inside folders. It
// reads them all before it applies any.
func (c *Cluster) ApplyFiles(ctx context.Context, paths ...string) ([]Outcome, error) {
	return c.ApplyFS(ctx, manifest.Disk, paths...)
}

// ApplyFS is [Cluster.ApplyFiles] for a file system, such as an embed.FS.
func (c *Cluster) ApplyFS(ctx context.Context, fsys fs.FS, paths ...string) ([]Outcome, error) {
	documents, err := manifest.Read(fsys, paths...)
	if err != nil {
		return nil, err
	}
	return c.apply(ctx, documents)
}

// ApplyObjects is [Cluster.Apply] for Go values. Those of custom kinds must have their TypeMeta filled in.
func (c *Cluster) ApplyObjects(ctx context.Context, objects ...runtime.Object) ([]Outcome, error) {
	var documents []manifest.Document
	for i, object := range objects {
		found, err := manifest.From(fmt.Sprint("object ", i+1), object)
		if err != nil {
			return nil, err
		}
		documents = append(documents, found...)
	}
	return c.apply(ctx, documents)
}

func (c *Cluster) apply(ctx context.Context, documents []manifest.Document) ([]Outcome, error) {
	if len(documents) == 0 {
		return nil, errors.New("there are no objects to apply")
	}
	client, err := manifest.NewClient(c.localConfig(adminUser))
	if err != nil {
		return nil, err
	}
	words, err := client.ApplyAll(ctx, documents)
	var outcomes []Outcome
	for _, word := range words {
		outcomes = append(outcomes, Outcome(word))
	}
	return outcomes, err
}
