package images

import (
	"cmp"
	"io/fs"
	"maps"
	"path"
	"regexp"
	"strings"
	"sync"
	"time"

	"github.com/minikubeapi/minikube-api/internal/kubelet/userland"
	"github.com/minikubeapi/minikube-api/internal/kubelet/userland/programs"
	"github.com/minikubeapi/minikube-api/internal/kubelet/userland/servers"
	"github.com/minikubeapi/minikube-api/internal/kubelet/userland/shell"
	"github.com/minikubeapi/minikube-api/internal/kubelet/userland/vfs"
)

// An entry describes the images of some repositories.
type entry struct {
	repositories string // without the registry, separated by spaces; a leading / matches under any path
	tags         string // a pattern, if the entry is only for some
	published    string // a pattern for the tags that exist, if tutorials ask for others on purpose

	base            base
	binaries        map[string]string           // names by directory, beyond the base's
	files           map[string]string           // content by path; with #! it is executable, and with a final / a directory
	links           map[string]string           // target by path
	programs        map[string]userland.Program // where this image's differs from the usual one of that name
	entrypoint, cmd []string
	env             []string // {version} stands for the version
	uid, gid        int64
	userName        string   // if the image gives that, and not the number
	owned           []string // directories, with a final /, that belong to owner
	owner           int64
	workingDir      string
	stopSignal      userland.Signal
	version         string // for a tag that names none
	partial         bool

	once  sync.Once
	image userland.Image
}

// Lookup finds an image by a reference such as nginx:1.27 or registry.k8s.io/pause. It reports false for one that is not simulated.
func Lookup(reference string) (*userland.Image, bool) {
	e, tag := find(reference)
	if e == nil {
		return nil, false
	}
	return e.build(tag), true
}

// Missing reports whether a reference names a tag that a known repository does not have, so that pulling it fails.
func Missing(reference string) bool {
	e, tag := find(reference)
	return e != nil && !matches(e.published, tag)
}

// Generic is the image for a command in a container whose own is not simulated. It has a shell and the common programs.
func Generic() *userland.Image { return generic().build("") }

func find(reference string) (*entry, string) {
	reference, _, _ = strings.Cut(reference, "@")
	dir, name := path.Split(reference)
	name, tag, _ := strings.Cut(name, ":")
	if registry, rest, _ := strings.Cut(dir, "/"); strings.ContainsAny(registry, ".:") || registry == "localhost" {
		dir = rest
	}
	if strings.HasSuffix("/"+dir, "/library/") {
		dir = ""
	}
	tag = cmp.Or(tag, "latest")
	for _, e := range table() {
		for repository := range strings.FieldsSeq(e.repositories) {
			if (repository == dir+name || repository == "/"+name) && matches(e.tags, tag) {
				return e, tag
			}
		}
	}
	return nil, ""
}

var patterns sync.Map // of the table, compiled

func matches(pattern, tag string) bool {
	if pattern == "" {
		return true
	}
	re, ok := patterns.Load(pattern)
	if !ok {
		re, _ = patterns.LoadOrStore(pattern, regexp.MustCompile(pattern))
	}
	return re.(*regexp.Regexp).MatchString(tag)
}

func (e *entry) build(tag string) *userland.Image {
	e.once.Do(func() {
		e.image = userland.Image{
			Entrypoint: e.entrypoint, Cmd: e.cmd, UID: e.uid, GID: e.gid, UserName: e.userName, WorkingDir: e.workingDir,
			StopSignal: cmp.Or(e.stopSignal, userland.SIGTERM), Busybox: e.base.busybox, Partial: e.partial,
			Files: e.volume(), Programs: programs.All(),
		}
		maps.Copy(e.image.Programs, servers.All())
		e.image.Programs["sh"], e.image.Programs["ash"] = e.base.sh.Run, shell.Ash.Run
		e.image.Programs["dash"], e.image.Programs["bash"] = shell.Dash.Run, shell.Bash.Run
		maps.Copy(e.image.Programs, e.programs)
	})
	image := e.image
	image.Version = e.version
	if version, _, _ := strings.Cut(strings.TrimPrefix(tag, "v"), "-"); matches(`^\d[\d.]*$`, version) {
		image.Version = version
	}
	image.Env = []string{"PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"}
	for _, pair := range e.env {
		image.Env = append(image.Env, strings.ReplaceAll(pair, "{version}", image.Version))
	}
	return &image
}

// built is the time of every image's files.
var built = time.Date(2025, time.June, 1, 0, 0, 0, 0, time.UTC)

func (e *entry) volume() *vfs.Volume {
	files := runtimeFiles()
	for _, layer := range []base{e.base, {binaries: e.binaries, files: e.files, links: e.links}} {
		for dir, names := range layer.binaries {
			for name := range strings.FieldsSeq(names) {
				files[path.Join(dir, name)] = userland.Binary(name)
			}
		}
		for name, content := range layer.files {
			files[name] = file(name, content)
		}
		for name, target := range layer.links {
			files[name] = vfs.File{Data: []byte(target), Mode: fs.ModeSymlink | 0o777}
		}
	}
	for name, mode := range map[string]fs.FileMode{"/tmp/": fs.ModeSticky | 0o777, "/var/tmp/": fs.ModeSticky | 0o777, "/root/": 0o700} {
		if _, ok := files[name]; ok {
			files[name] = vfs.File{Mode: fs.ModeDir | mode}
		}
	}
	for _, dir := range e.owned {
		files[dir] = vfs.File{Mode: fs.ModeDir | 0o755, UID: e.owner, GID: e.owner}
	}
	volume := vfs.NewVolume(0o755, 0)
	volume.Add(files, built)
	return volume
}

func file(name, content string) vfs.File {
	switch {
	case strings.HasSuffix(name, "/"):
		return vfs.File{Mode: fs.ModeDir | 0o755}
	case strings.HasPrefix(content, "#!"):
		return vfs.File{Data: []byte(content), Mode: 0o755}
	}
	return vfs.File{Data: []byte(content), Mode: 0o644}
}

// runtimeFiles are those that a container runtime adds to any image.
func runtimeFiles() map[string]vfs.File {
	files := map[string]vfs.File{"/sys/": file("/", ""), "/etc/hosts": file("", "127.0.0.1\tlocalhost\n")}
	devices := map[string]string{
		"/dev/null": "null", "/dev/zero": "zero", "/dev/random": "random", "/dev/urandom": "random",
		"/dev/stdin": "0", "/dev/stdout": "1", "/dev/stderr": "2",
	}
	for _, fd := range []string{"0", "1", "2"} {
		devices["/dev/fd/"+fd], devices["/proc/self/fd/"+fd], devices["/proc/1/fd/"+fd] = fd, fd, "main/"+fd
	}
	for name, device := range devices {
		files[name] = vfs.File{Data: []byte(device), Mode: fs.ModeDevice | 0o666}
	}
	return files
}
