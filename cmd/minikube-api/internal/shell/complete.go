package shell

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"
)

// completionTimeout bounds the wait for a cluster that may have been broken on purpose.
const completionTimeout = 3 * time.Second

// programs are made with cobra, and so can be asked what may come next.
var programs = []string{"kubectl", "etcdctl", "etcdutl", "minikube-api"}

// complete splits off the word that ends the line, and returns what could stand in its place.
func (s *Shell) complete(ctx context.Context, line string, words []Word) (head string, choices []string) {
	command := line[strings.LastIndexAny(line, "|;&(")+1:]
	partial := command[strings.LastIndexAny(command, " <>")+1:]
	head = strings.TrimSuffix(line, partial)
	switch args := strings.Fields(strings.TrimSuffix(command, partial)); {
	case len(args) == 0 && !strings.Contains(partial, "/"):
		choices = slices.Clone(programs)
		for _, word := range words {
			choices = append(choices, word.Name)
		}
	case len(args) > 0 && slices.Contains(programs, args[0]):
		choices = s.askProgram(ctx, args, partial)
	default:
		choices = s.files(partial)
	}
	choices = slices.DeleteFunc(choices, func(choice string) bool {
		return !strings.HasPrefix(choice, partial) || choice != Printable(choice)
	})
	if len(choices) == 1 && strings.TrimRight(choices[0], "/=") == choices[0] {
		choices[0] += " "
	}
	return head, choices
}

// askProgram speaks cobra's protocol: a choice on each line, and then a directive.
func (s *Shell) askProgram(ctx context.Context, args []string, partial string) (choices []string) {
	ctx, cancel := context.WithTimeout(ctx, completionTimeout)
	defer cancel()
	request := args[0] + " " + cobra.ShellCompNoDescRequestCmd
	for _, arg := range append(args[1:], partial) {
		request += " " + Quote(arg)
	}
	got, err := s.Run(ctx, request+" 2>/dev/null", func(string) {})
	if err != nil || len(got.Lines) == 0 {
		return nil
	}
	last := len(got.Lines) - 1
	number, _ := strconv.Atoi(strings.TrimPrefix(got.Lines[last], ":"))
	directive := cobra.ShellCompDirective(number)
	if directive&cobra.ShellCompDirectiveFilterFileExt != 0 || last == 0 && directive&cobra.ShellCompDirectiveNoFileComp == 0 {
		return s.files(partial)
	}
	if flag, _, hasValue := strings.Cut(partial, "="); hasValue {
		for i := range last {
			got.Lines[i] = flag + "=" + got.Lines[i]
		}
	}
	return got.Lines[:last]
}

// files lists the folder that a partial path is in.
func (s *Shell) files(partial string) (paths []string) {
	folder, _ := filepath.Split(partial)
	absolute := folder
	if !filepath.IsAbs(folder) {
		absolute = filepath.Join(s.Dir(), folder)
	}
	entries, _ := os.ReadDir(absolute)
	for _, entry := range entries {
		path := folder + entry.Name()
		if entry.IsDir() {
			path += "/"
		}
		paths = append(paths, path)
	}
	return paths
}
