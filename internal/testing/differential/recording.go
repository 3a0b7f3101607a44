package main

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"

	utiljson "k8s.io/apimachinery/pkg/util/json"
)

// A recording is a line of JSON for each script or sequence, compressed. It holds the samples too, so it outlives changes to
// them and to the generator.

func writeRecording[T any](name string, scripts []*T) error {
	var data bytes.Buffer
	compressor := gzip.NewWriter(&data)
	for _, s := range scripts {
		if err := json.NewEncoder(compressor).Encode(s); err != nil {
			return err
		}
	}
	if err := compressor.Close(); err != nil {
		return err
	}
	return os.WriteFile(name, data.Bytes(), 0o644)
}

func readRecording[T any](name string, use func(*T) error) error {
	file, err := os.Open(name)
	if err != nil {
		return err
	}
	defer file.Close()
	text, err := gzip.NewReader(file)
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	for lines := json.NewDecoder(text); ; {
		var line json.RawMessage
		var s T
		if err = lines.Decode(&line); errors.Is(err, io.EOF) {
			return nil
		} else if err == nil {
			err = utiljson.Unmarshal(line, &s) // which keeps large integers exact
		}
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		if err := use(&s); err != nil {
			return err
		}
	}
}
