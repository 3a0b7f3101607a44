package programs

import (
	"archive/tar"
	"bufio"
	"cmp"
	"compress/gzip"
	"errors"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/minikubeapi/minikube-api/internal/kubelet/userland"
	"github.com/minikubeapi/minikube-api/internal/kubelet/userland/flags"
	"github.com/minikubeapi/minikube-api/internal/kubelet/userland/vfs"
)

// tarProgram is what kubectl cp runs in a container.
func tarProgram(p *userland.Process) int {
	args := slices.Clone(p.Args[1:])
	if len(args) > 0 && !strings.HasPrefix(args[0], "-") {
		args[0] = "-" + args[0]
	}
	line := flags.ParseArgs(p, "c|create x|extract t|list z|gzip v|verbose m|touch f|file= C|directory= no-same-owner no-same-permissions", args)
	archive, mode := p.Stdin(), vfs.Reading
	if line.Has("create") {
		archive, mode = p.Stdout(), vfs.Replacing
	}
	name := line.String("file", "-")
	var err error
	if name != "-" {
		if archive, err = p.Open(name, mode); err != nil {
			return cannot(p, "open", name, err)
		}
	}
	dir := line.String("directory", ".")
	if p.FS.Dir, err = p.FS.Realpath(dir + "/"); err != nil {
		return cannot(p, "change directory to", dir, err)
	}
	switch {
	case line.Has("create"):
		return createArchive(p, line.Need(1), archive)
	case len(line.Args) > 0:
		p.Refuse("with members to extract")
	case line.Has("extract") || line.Has("list"):
		return readArchive(p, line, archive)
	}
	return p.Fail(1, "one of -c, -t and -x is needed")
}

const compressorCost = 1 << 20

func createArchive(p *userland.Process, line flags.Line, out io.Writer) (status int) {
	finish := func() error { return nil } // Not deferred: a process that is killed may leave the compressor half made.
	if line.Has("gzip") {
		p.Allocate(compressorCost)
		compressed := gzip.NewWriter(out)
		out, finish = compressed, compressed.Close
	}
	if slices.ContainsFunc(line.Args, path.IsAbs) {
		p.Fail(0, "%s", worded(p, "removing leading '/' from member names", "Removing leading `/' from member names"))
	}
	archive := tar.NewWriter(out)
	walked := forEach(p, line.Args, func(top string) int {
		return walk(p, top, func(name string, info vfs.Info) bool {
			if line.Has("verbose") {
				p.Eprintf("%s\n", name)
			}
			if err := addMember(p, archive, name, info); err != nil {
				status = cannot(p, "add", name, err)
			}
			return true
		}, nil)
	})
	if err := cmp.Or(archive.Close(), finish()); err != nil {
		return p.Fail(1, "%v", err)
	}
	return max(status, walked)
}

func addMember(p *userland.Process, archive *tar.Writer, name string, info vfs.Info) error {
	header := &tar.Header{
		Name: cmp.Or(strings.TrimLeft(name, "/"), "."), Mode: int64(vfs.Octal(info.Mode)),
		Uid: int(info.UID), Gid: int(info.GID), ModTime: info.Modified, Linkname: info.Target,
	}
	switch info.Mode.Type() {
	case fs.ModeDir:
		header.Typeflag, header.Name = tar.TypeDir, strings.TrimSuffix(header.Name, "/")+"/"
	case fs.ModeSymlink:
		header.Typeflag = tar.TypeSymlink
	case fs.ModeDevice:
		header.Typeflag = tar.TypeChar
	default:
		in, err := p.Open(name, vfs.Reading)
		if err != nil {
			return err
		}
		defer in.Close()
		header.Size = info.Size
		if err = archive.WriteHeader(header); err == nil {
			_, err = io.CopyN(archive, in, info.Size)
		}
		return err
	}
	return archive.WriteHeader(header)
}

func readArchive(p *userland.Process, line flags.Line, file io.Reader) (status int) {
	buffered := bufio.NewReader(file)
	var in io.Reader = buffered
	if magic, _ := buffered.Peek(2); string(magic) == "\x1f\x8b" {
		p.Allocate(compressorCost)
		var err error
		if in, err = gzip.NewReader(in); err != nil {
			return p.Fail(1, "%v", err)
		}
	}
	for archive := tar.NewReader(in); ; {
		p.Work(1)
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			return status
		} else if err != nil {
			return p.Fail(1, "%v", err)
		}
		if line.Has("list") || line.Has("verbose") {
			p.Print(header.Name + "\n")
		}
		if line.Has("list") {
			continue
		}
		if err := extractMember(p, line, header, archive); err != nil {
			status = cannot(p, "create", header.Name, err)
		}
	}
}

func extractMember(p *userland.Process, line flags.Line, header *tar.Header, content io.Reader) error {
	name := "." + path.Clean("/"+header.Name)
	if err := mkdirAll(p, path.Dir(name)); err != nil {
		return err
	}
	var err error
	switch header.Typeflag {
	case tar.TypeDir:
		err = mkdirAll(p, name)
	case tar.TypeSymlink:
		_ = p.FS.Remove(name) // Symlink reports what is wrong.
		return p.FS.Symlink(header.Linkname, name)
	case tar.TypeReg:
		var out userland.File
		if out, err = p.Open(name, vfs.Replacing); err == nil {
			_, err = io.Copy(out, content)
			out.Close()
		}
	default:
		p.Refuse("with a member that is not a file, a directory or a symbolic link")
	}
	if err != nil {
		return err
	}
	// The attributes are set as far as the user may.
	mode := vfs.FromOctal(uint32(header.Mode))
	if p.FS.User.UID != 0 || line.Has("no-same-permissions") {
		mode &^= p.FS.Umask
	}
	_ = p.FS.Chmod(name, mode)
	if !line.Has("touch") {
		_ = p.FS.Touch(name, header.ModTime)
	}
	if !line.Has("no-same-owner") {
		_ = p.FS.Chown(name, int64(header.Uid), int64(header.Gid))
	}
	return nil
}
