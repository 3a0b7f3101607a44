package servers

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"

	"github.com/minikubeapi/minikube-api/internal/kubelet/userland"
)

// Replies in RESP, the protocol of Redis.
const (
	redisOK         = "+OK\r\n"
	redisNil        = "$-1\r\n"
	redisNotInteger = "-ERR value is not an integer or out of range\r\n"
)

func redisError(message string) string { return "-" + message + "\r\n" }
func redisInteger(n int) string        { return fmt.Sprintf(":%d\r\n", n) }
func redisBulk(s string) string        { return fmt.Sprintf("$%d\r\n%s\r\n", len(s), s) }

func redisArray(items []string) string {
	var out strings.Builder
	fmt.Fprintf(&out, "*%d\r\n", len(items))
	for _, item := range items {
		out.WriteString(redisBulk(item))
	}
	return out.String()
}

var redisWord = regexp.MustCompile(`"[^"]*"|'[^']*'|\S+`)

// redisWords splits a line of the configuration, or one that is typed.
func redisWords(line string) []string {
	const maxWords = 1024
	words := redisWord.FindAllString(line, maxWords)
	for i, word := range words {
		if len(word) > 1 && strings.ContainsAny(word[:1], `"'`) && word[0] == word[len(word)-1] {
			words[i] = word[1 : len(word)-1]
		}
	}
	return words
}

// A redisReader reads messages, and counts their memory until release.
type redisReader struct {
	p    *userland.Process
	in   *bufio.Reader
	held int
}

func newRedisReader(p *userland.Process, conn userland.Conn) *redisReader {
	return &redisReader{p: p, in: bufio.NewReader(conn)}
}

func (r *redisReader) release() {
	r.p.Free(r.held)
	r.held = 0
}

// A redisMessage has its kind's first byte. An array's items are strings.
type redisMessage struct {
	kind  byte
	text  string
	items []string
	isNil bool
}

var errProtocol = errors.New("protocol error")

func (r *redisReader) read(mayBeArray bool) (m redisMessage, err error) {
	line, err := r.in.ReadSlice('\n')
	if err != nil {
		return m, err
	}
	m.kind, m.text = line[0], strings.TrimRight(string(line[1:]), "\r\n")
	if m.kind != '$' && m.kind != '*' {
		return m, nil
	}
	const maxLength = 1 << 20
	n, err := strconv.Atoi(m.text)
	if m.isNil = n < 0; err != nil || n > maxLength || m.kind == '*' && !mayBeArray {
		return m, errProtocol
	}
	cost := max(n, 0) + 16
	if m.kind == '*' {
		cost *= 16
	}
	r.held += cost
	r.p.Allocate(cost)
	if m.kind == '$' && !m.isNil {
		data := make([]byte, n+len("\r\n"))
		_, err = io.ReadFull(r.in, data)
		m.text = string(data[:n])
	}
	for m.kind == '*' && len(m.items) < n && err == nil {
		var item redisMessage
		item, err = r.read(false)
		m.items = append(m.items, item.text)
	}
	return m, err
}

// command reads one from a client, or one that is typed into nc.
func (r *redisReader) command() ([]string, error) {
	m, err := r.read(true)
	if err != nil || m.kind == '*' {
		return m.items, err
	}
	return redisWords(string(m.kind) + m.text), nil
}
