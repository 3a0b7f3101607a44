package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"runtime"
	"strings"
	"time"

	"golang.org/x/time/rate"
	"k8s.io/apimachinery/pkg/types"
)

const (
	churnRate    = 2 // rounds a second
	churnReports = 12
)

// measureChurn makes and deletes things that never come back under the same name, and prints what is left of them.
func measureChurn(ctx context.Context, c *client, out io.Writer, duration time.Duration) error {
	fmt.Fprintln(out, "| Time | Rounds | Live heap | Resident memory | Goroutines | Lines of /metrics |\n|---|---|---|---|---|---|")
	began, pace, round := time.Now(), rate.NewLimiter(churnRate, 1), 0
	for report := range time.Duration(churnReports) {
		for ; time.Since(began) < duration*(report+1)/churnReports; round++ {
			if err := errors.Join(pace.Wait(ctx), churn(ctx, c, round)); err != nil {
				return err
			}
		}
		figures, err := c.open(ctx, http.MethodGet, "/metrics", c.mediaType, nil)
		if err != nil {
			return err
		}
		text, readErr := io.ReadAll(figures)
		resident, err := residentMegabytes(ctx, "pid", os.Getpid())
		if err := errors.Join(readErr, figures.Close(), err); err != nil {
			return err
		}
		var memory runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&memory)
		fmt.Fprintf(out, "| %v | %d | %d MB | %.0f MB | %d | %d |\n", time.Since(began).Round(time.Second), round,
			memory.HeapAlloc>>20, resident, runtime.NumGoroutine(), strings.Count(string(text), "\n"))
	}
	return nil
}

// churn is one round: a CRD in a group of its own, and a namespace with an object of that kind and a Deployment.
func churn(ctx context.Context, c *client, round int) error {
	const (
		crd = `{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: widgets.NAME.example.com},
			spec: {group: NAME.example.com, scope: Namespaced, names: {kind: Widget, plural: widgets}, versions: [{name: v1, served: true, storage: true,
			schema: {openAPIV3Schema: {type: object, properties: {size: {type: integer, x-kubernetes-validations: [{rule: self > 0}]}}}}}]}}`
		deployment = `{apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {selector: {matchLabels: {app: NAME}},
			template: {metadata: {labels: {app: NAME}}, spec: {containers: [{name: web, image: nginx}]}}}}`
		crdPath, namespacePath = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions/widgets.NAME.example.com", "/api/v1/namespaces/NAME"
	)
	named := strings.NewReplacer("NAME", fmt.Sprint("n", round)).Replace
	for _, step := range [][2]string{
		{crdPath, crd},
		{namespacePath, "{apiVersion: v1, kind: Namespace, metadata: {name: NAME}}"},
		{"/apis/NAME.example.com/v1/namespaces/NAME/widgets/w", "{apiVersion: NAME.example.com/v1, kind: Widget, metadata: {name: w}, size: 1}"},
		{"/apis/apps/v1/namespaces/NAME/deployments/web", deployment},
	} {
		if err := c.do(ctx, http.MethodPatch, named(step[0])+"?fieldManager=churn", string(types.ApplyYAMLPatchType), []byte(named(step[1]))); err != nil {
			return err
		}
	}
	err := c.get(ctx, named("/openapi/v3/apis/NAME.example.com/v1"))
	if round > 0 { // The last round's Pod has had the time to run.
		last := strings.NewReplacer("NAME", fmt.Sprint("n", round-1)).Replace
		err = errors.Join(err, c.do(ctx, http.MethodDelete, last(namespacePath), c.mediaType, nil), c.do(ctx, http.MethodDelete, last(crdPath), c.mediaType, nil))
	}
	return err
}
