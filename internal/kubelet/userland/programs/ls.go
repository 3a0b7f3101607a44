package programs

import (
	"cmp"
	"fmt"
	"io/fs"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/minikubeapi/minikube-api/internal/kubelet/userland"
	"github.com/minikubeapi/minikube-api/internal/kubelet/userland/flags"
	"github.com/minikubeapi/minikube-api/internal/kubelet/userland/vfs"
)

type lister struct {
	p             *userland.Process
	line          flags.Line
	users, groups userland.Accounts
	titled        bool
	started       bool
}

func ls(p *userland.Process) (status int) {
	line := flags.Parse(p, "l n a|all A|almost-all 1 d|directory h|human-readable R|recursive L|dereference t r|reverse color")
	names := line.Args
	if len(names) == 0 {
		names = []string{"."}
	}
	l := lister{p: p, line: line, titled: len(names) > 1 || line.Has("recursive")}
	if !line.Has("n") {
		l.users, l.groups = p.Users(), p.Groups()
	}
	var files, dirs []vfs.Info
	status = forEach(p, names, func(name string) int {
		info, err := p.FS.Lstat(name)
		if target, err := p.FS.Stat(name); err == nil && (!l.isLong() || line.Has("dereference")) {
			info = target
		}
		switch info.Name = name; {
		case err != nil && p.Container().Image.Busybox:
			return failOn(p, name, err)
		case err != nil:
			return max(2, cannot(p, "access", name, err))
		case info.Mode.IsDir() && !line.Has("directory"):
			dirs = append(dirs, info)
		default:
			files = append(files, info)
		}
		return 0
	})
	l.show(files)
	l.sort(dirs)
	for _, dir := range dirs {
		status = max(status, l.listDirectory(dir.Name))
	}
	return status
}

func (l *lister) isLong() bool { return l.line.Has("l") || l.line.Has("n") }

func (l *lister) listDirectory(dir string) (status int) {
	p := l.p
	entries, err := p.FS.ReadDir(dir)
	if err != nil {
		return cannot(p, "open", dir, err)
	}
	if l.titled && l.started {
		p.Print("\n")
	}
	if l.started = true; l.titled {
		p.Print(dir + ":\n")
	}
	entries = l.visible(dir, entries)
	if l.isLong() {
		var blocks int64
		for _, entry := range entries {
			if entry.Target == "" {
				blocks += (entry.Size + 4095) / 4096 * 4
			}
		}
		p.Printf("total %d\n", blocks)
	}
	l.show(entries)
	for _, entry := range entries {
		if info, _ := p.FS.Lstat(dir + "/" + entry.Name); l.line.Has("recursive") && info.Mode.IsDir() && entry.Name != "." && entry.Name != ".." {
			status = max(status, l.listDirectory(strings.TrimSuffix(dir, "/")+"/"+entry.Name))
		}
	}
	return status
}

func (l *lister) visible(dir string, entries []vfs.Info) (visible []vfs.Info) {
	if l.line.Has("all") {
		entries = append(entries, vfs.Info{Name: "."}, vfs.Info{Name: ".."})
	}
	for _, entry := range entries {
		l.p.Work(1)
		name := entry.Name
		if target, err := l.p.FS.Stat(dir + "/" + name); err == nil && (entry.Target == "" || l.line.Has("dereference")) {
			entry, entry.Name = target, name
		}
		if name[0] != '.' || l.line.Has("all") || l.line.Has("almost-all") {
			visible = append(visible, entry)
		}
	}
	return visible
}

func (l *lister) sort(entries []vfs.Info) {
	slices.SortFunc(entries, func(a, b vfs.Info) int { return cmp.Compare(a.Name, b.Name) })
	if l.line.Has("t") {
		slices.SortStableFunc(entries, func(a, b vfs.Info) int { return b.Modified.Compare(a.Modified) })
	}
	if l.line.Has("reverse") {
		slices.Reverse(entries)
	}
}

func (l *lister) show(entries []vfs.Info) {
	l.sort(entries)
	l.started = l.started || len(entries) > 0
	if l.p.Stdout().IsTerminal() && !l.isLong() && !l.line.Has("1") {
		l.showColumns(entries)
		return
	}
	for _, entry := range entries {
		if l.isLong() {
			l.p.Print(l.describe(entry))
		} else {
			l.p.Print(entry.Name + "\n")
		}
	}
}

func (l *lister) showColumns(entries []vfs.Info) {
	const screen = 80
	width := 1
	for _, entry := range entries {
		width = max(width, len(entry.Name)+2)
	}
	columns := max(1, screen/width)
	rows := (len(entries) + columns - 1) / columns
	for row := range rows {
		var text string
		for i := row; i < len(entries); i += rows {
			text += fmt.Sprintf("%-*s", width, entries[i].Name)
		}
		l.p.Print(strings.TrimRight(text, " ") + "\n")
	}
}

func (l *lister) describe(info vfs.Info) string {
	size, links, when, name := strconv.FormatInt(info.Size, 10), 1, "Jan _2 15:04", info.Name
	if l.line.Has("human-readable") && info.Size >= 1<<20 {
		size = fmt.Sprintf("%.1fM", float64(info.Size)/(1<<20))
	} else if l.line.Has("human-readable") && info.Size >= 1<<10 {
		size = fmt.Sprintf("%.1fK", float64(info.Size)/(1<<10))
	}
	if info.Mode.IsDir() {
		links = 2
	}
	if l.p.Now().Sub(info.Modified) > 182*24*time.Hour {
		when = "Jan _2  2006"
	}
	if info.Target != "" {
		name += " -> " + info.Target
	}
	return fmt.Sprintf(worded(l.p, "%s %4d %-8s %-8s %9s %s %s\n", "%s %d %s %s %4s %s %s\n"),
		modeString(info.Mode), links, l.users.Name(info.UID), l.groups.Name(info.GID), size, info.Modified.UTC().Format(when), name)
}

func modeString(mode fs.FileMode) string {
	s := []byte(mode.Perm().String())
	s[0] = cmp.Or(map[fs.FileMode]byte{fs.ModeDir: 'd', fs.ModeSymlink: 'l', fs.ModeDevice: 'c'}[mode.Type()], '-')
	for i, special := range []fs.FileMode{fs.ModeSetuid, fs.ModeSetgid, fs.ModeSticky} {
		if execute := &s[3*i+3]; mode&special != 0 && *execute == 'x' {
			*execute = "sst"[i]
		} else if mode&special != 0 {
			*execute = "SST"[i]
		}
	}
	return string(s)
}
