package main

import (
	"os"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/creack/pty"
)

// screen is the program as a person at a terminal has it.
type screen struct {
	t       *testing.T
	printed chan string
	tty     *os.File
	unread  string
}

func (s *session) inTerminal(args ...string) *screen {
	command := s.command(args...)
	command.Env = append(command.Env, "TERM=screen")
	tty, err := pty.StartWithSize(command, &pty.Winsize{Rows: 24, Cols: 200})
	if err != nil {
		s.t.Fatal(err)
	}
	sc := &screen{t: s.t, tty: tty, printed: make(chan string)}
	go func() {
		defer close(sc.printed)
		buffer := make([]byte, 4096)
		for n, err := tty.Read(buffer); err == nil; n, err = tty.Read(buffer) {
			sc.printed <- string(buffer[:n])
		}
	}()
	s.t.Cleanup(func() {
		_ = command.Process.Signal(syscall.SIGTERM)
		for range sc.printed {
		}
		_ = command.Wait()
		_ = tty.Close()
	})
	return sc
}

// press types the keys, and returns the first match of the pattern in what is printed after the last match.
func (sc *screen) press(keys, pattern string) string {
	sc.t.Helper()
	if _, err := sc.tty.WriteString(keys); err != nil {
		sc.t.Fatal(err)
	}
	for wanted := regexp.MustCompile("(?s)" + pattern); ; {
		if at := wanted.FindStringIndex(sc.unread); at != nil {
			found := sc.unread[at[0]:at[1]]
			sc.unread = sc.unread[at[1]:]
			return found
		}
		select {
		case more, open := <-sc.printed:
			if sc.unread += more; open {
				continue
			}
		case <-time.After(time.Minute):
		}
		sc.t.Fatalf("after %q, want %q in:\n%q", keys, pattern, sc.unread)
	}
}

func TestStepInATerminal(t *testing.T) {
	t.Parallel()
	s := newSession(t)
	s.save("mine.md", "---\nmembers: 1\nnodes: 0\ncontrollers: none\n---\n```console\n$ kubectl create configmap note\n$ echo slow$((1+1)); sleep 600\n```\n")
	const prompt = ".*step 1/1 > "
	sc := s.inTerminal("run", "mine.md", "--step")
	sc.press("", prompt)
	sc.press("kubectl create configmap note\r", "configmap/note created"+prompt)
	s.expect("kubectl get configmap note", 0, "note")

	sc.press("kubec\t", "kubectl ")
	sc.press("api-resou\t", "kubectl api-resources ")
	sc.press("\x03", "To leave, type exit"+prompt)

	// A program has the terminal itself, and Ctrl-C is its own.
	sc.press(`sh -c 'test -t 0 -a -t 1 && echo ask$((1+1)) && read x && echo got-$x && read y'`+"\r", "ask2")
	sc.press("it\r", "got-it")
	sc.press("\x03", "\n"+prompt)

	sc.press("\r", "slow2")
	sc.press("\x03", "Interrupted"+prompt)
	profile := strings.TrimSpace(sc.press("join\r", `/\S+join.sh`))
	sc.press("", prompt)
	sc.press("skip\r", `DONE.*\$ `)
	sc.press("env -i /bin/sh -c '. "+profile+"; kubectl get configmaps -o name'\r", `configmap/note.*\$ `)
	sc.press("\x1b[A", "env -i")
}
