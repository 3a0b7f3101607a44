package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
)

const perNamespace = 50

// measureScale fills a tenth of the namespaces and then all of them, and times the same reads at both sizes.
func measureScale(ctx context.Context, c *client, out io.Writer, namespaces int) error {
	fmt.Fprintln(out, "| Objects | Get | List of a namespace | Their bytes | Resident memory |\n|---|---|---|---|---|")
	filled := 0
	for _, size := range []int{namespaces / 10, namespaces} {
		if _, err := share(size-filled, func(_, n int) error { return fill(ctx, c, fmt.Sprint("n", filled+n)) }); err != nil {
			return err
		}
		filled = size
		somewhere := func(n int) string { return configMaps(fmt.Sprint("n", n*7%size)) }
		get, getErr := typicalTime(1001, func(n int) error { return c.get(ctx, somewhere(n)+"/c7") })
		list, listErr := typicalTime(1001, func(n int) error { return c.get(ctx, somewhere(n)) })
		stored, storedErr := sizeOf(ctx, c, "/api/v1/configmaps")
		resident, err := residentMegabytes(ctx, "pid", os.Getpid())
		if err := errors.Join(getErr, listErr, storedErr, err); err != nil {
			return err
		}
		fmt.Fprintf(out, "| %d | %.2f ms | %.2f ms | %.0f MB | %.0f MB (%.1f×) |\n", size*perNamespace, get, list, stored, resident, resident/stored)
	}
	return nil
}

func fill(ctx context.Context, c *client, namespace string) error {
	err := c.createNamespace(ctx, namespace)
	for n := 0; n < perNamespace && err == nil; n++ {
		err = c.createConfigMap(ctx, namespace, n, 1700) // With its metadata, that is 2 KB.
	}
	return err
}

func sizeOf(ctx context.Context, c *client, path string) (megabytes float64, err error) {
	list, err := c.open(ctx, http.MethodGet, path, c.mediaType, nil)
	if err != nil {
		return 0, err
	}
	defer list.Close()
	size, err := io.Copy(io.Discard, list)
	return float64(size) / (1 << 20), err
}
