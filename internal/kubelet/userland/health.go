package userland

import (
	"bufio"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
)

// A gRPC health check keeps its path here, but is a plain HTTP request, whose answer has the status in a header.
const (
	HealthPath   = "/grpc.health.v1.Health/Check"
	HealthHeader = "Grpc-Serving-Status"
)

// CheckHealth is a gRPC probe over a connection, which the caller closes. It returns the
// service's status, such as SERVING or NOT_SERVING, or an error if the server does not speak gRPC.
func CheckHealth(conn net.Conn, service string) (string, error) {
	if _, err := fmt.Fprintf(conn, "GET %s?service=%s HTTP/1.1\r\nHost: probe\r\n\r\n", HealthPath, url.QueryEscape(service)); err != nil {
		return "", err
	}
	response, err := http.ReadResponse(bufio.NewReader(conn), nil)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	if status := response.Header.Get(HealthHeader); status != "" {
		return status, nil
	}
	return "", errors.New("the server does not speak gRPC")
}
