package control

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
)

// Client is the address of a Server, and the right to call it.
type Client struct {
	URL   string
	Token string
}

// direct uses no proxy and keeps no connection, so a Client needs no closing.
var direct = &http.Client{Transport: &http.Transport{DisableKeepAlives: true}}

// Call runs an action and returns its answer. An action that takes nothing is given nil.
func Call[Out any](ctx context.Context, c Client, action string, in any) (Out, error) {
	var out Out
	answer, err := c.Open(ctx, action, in)
	if err != nil {
		return out, err
	}
	defer answer.Close()
	if err := json.NewDecoder(answer).Decode(&out); err != nil {
		return out, fmt.Errorf("the answer of %s: %w", action, err)
	}
	return out, nil
}

// Open runs an action and returns its answer unread, for one that streams.
func (c Client) Open(ctx context.Context, action string, in any) (io.ReadCloser, error) {
	argument, err := json.Marshal(in)
	if err != nil {
		return nil, err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, c.URL+actionPrefix+action, bytes.NewReader(argument))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Authorization", "Bearer "+c.Token)
	response, err := direct.Do(request)
	if err != nil {
		return nil, fmt.Errorf("the cluster does not answer: %w", err)
	}
	if response.StatusCode != http.StatusOK {
		defer response.Body.Close()
		reason, _ := io.ReadAll(response.Body)
		return nil, errors.New(strings.TrimSpace(string(reason)))
	}
	return response.Body, nil
}
