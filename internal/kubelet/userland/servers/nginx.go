package servers

import (
	"cmp"
	"errors"
	"fmt"
	"net/netip"
	"slices"
	"strings"

	"github.com/minikubeapi/minikube-api/internal/kubelet/userland"
	"github.com/minikubeapi/minikube-api/internal/kubelet/userland/flags"
	"github.com/minikubeapi/minikube-api/internal/kubelet/userland/vfs"
)

// An nginxMaster is a running nginx.
type nginxMaster struct {
	p         *userland.Process
	file      string
	globals   string // the value of -g
	config    *directive
	listeners map[netip.AddrPort]func(*userland.Process)
}

func nginx(p *userland.Process) int {
	line := flags.Parse(p, "g= c= s= t v")
	if line.Has("v") {
		p.Eprintf("nginx version: nginx/%s\n", p.Container().Image.Version)
		return 0
	}
	m := &nginxMaster{p: p, file: line.String("c", "/etc/nginx/nginx.conf"), globals: line.String("g", ""), listeners: map[netip.AddrPort]func(*userland.Process){}}
	switch err := m.load(p); {
	case err != nil:
		return p.Fail(1, "[emerg] %v", err)
	case line.Has("t"):
		return p.Fail(0, "configuration file %s test is successful", m.file)
	case line.Has("s"):
		return m.signal(line.String("s", ""))
	case m.config.setting("daemon", "on")[0] == "on":
		return daemonize(p, m.run)
	}
	return m.run(p)
}

// load reads the configuration, and keeps the old one if the new one is wrong.
func (m *nginxMaster) load(p *userland.Process) error {
	config, parser := &directive{name: "main"}, nginxParser{p: p}
	if err := cmp.Or(parser.parse("command line", m.globals, config), parser.parseFile(m.file, config)); err != nil {
		return err
	}
	if len(config.all("events")) == 0 {
		return errors.New(`no "events" section in configuration`)
	}
	for _, server := range serversOf(config) {
		if _, err := listenAddresses(server); err != nil {
			return err
		}
		for _, location := range server.all("location") {
			var err error
			if location.upstreams, err = upstreams(p, location); err != nil {
				return err
			}
		}
	}
	m.config = config
	return nil
}

func serversOf(config *directive) (servers []*directive) {
	for _, block := range config.all("http") {
		servers = append(servers, block.all("server")...)
	}
	return servers
}

func listenAddresses(server *directive) (addresses []netip.AddrPort, err error) {
	listens := server.all("listen")
	if len(listens) == 0 {
		listens = []*directive{{args: []string{"80"}}}
	}
	for _, d := range listens {
		at, err := parseAddress(d.args[0])
		if err != nil {
			return nil, fmt.Errorf("invalid port in %q of the \"listen\" directive in %s", d.args[0], d.place)
		}
		addresses = append(addresses, at)
	}
	return addresses, nil
}

func (m *nginxMaster) pidFile() string { return m.config.setting("pid", "/run/nginx.pid")[0] }

func (m *nginxMaster) signal(name string) int {
	signal, ok := map[string]userland.Signal{"stop": userland.SIGTERM, "quit": userland.SIGQUIT, "reload": userland.SIGHUP}[name]
	if !ok {
		m.p.Refuse("-s " + name)
	}
	pid, err := m.p.ReadFile(m.pidFile())
	if err == nil {
		err = m.p.Send(flags.Int(m.p, strings.TrimSpace(pid)), signal)
	}
	if err != nil {
		return m.p.Fail(1, "[error] cannot signal the process in %q (%v)", m.pidFile(), err)
	}
	m.log(m.p, "notice", "signal process started")
	return 0
}

func (m *nginxMaster) run(p *userland.Process) int {
	m.p = p
	p.Occupy(3 << 20)
	if err := cmp.Or(m.prepareFiles(), m.bind(p)); err != nil {
		return p.Fail(1, "[emerg] %v", err)
	}
	shutDownOn(p, func(thread *userland.Process) {
		m.log(thread, "notice", "shutting down")
		m.log(thread, "notice", "exit")
	},
		userland.SIGQUIT, userland.SIGTERM, userland.SIGINT)
	p.Handle(userland.SIGHUP, func() { _ = p.Go(m.reload) }) // A full container misses the signal.
	m.log(p, "notice", "nginx/"+p.Container().Image.Version)
	m.log(p, "notice", "start worker processes")
	return userland.Idle
}

// prepareFiles is where the usual image fails under another user than root, or with a read-only root.
func (m *nginxMaster) prepareFiles() error {
	temp := "/var/cache/nginx/client_temp"
	for _, block := range m.config.all("http") {
		temp = block.setting("client_body_temp_path", temp)[0]
	}
	if err := m.p.FS.Mkdir(temp); err != nil && !errors.Is(err, vfs.ErrExist) {
		return fmt.Errorf("mkdir() %q failed (%w)", temp, err)
	}
	if err := m.p.WriteFile(m.pidFile(), fmt.Sprintln(m.p.PID()), vfs.Replacing); err != nil {
		return fmt.Errorf("open() %q failed (%w)", m.pidFile(), err)
	}
	return nil
}

// bind makes the listeners those that the configuration asks for.
func (m *nginxMaster) bind(thread *userland.Process) error {
	wanted := map[netip.AddrPort]bool{}
	for _, server := range serversOf(m.config) {
		addresses, _ := listenAddresses(server) // Load has checked them.
		for _, at := range addresses {
			wanted[at] = true
		}
	}
	for at, stop := range m.listeners {
		if !wanted[at] {
			delete(m.listeners, at)
			stop(thread)
		}
	}
	for at := range wanted {
		if m.listeners[at] != nil {
			continue
		}
		stop, err := thread.Listen(at, overHTTP(func(r request) response { return m.handle(at, r) }))
		if err != nil {
			return fmt.Errorf("bind() to %s failed (98: Address already in use)", at)
		}
		m.listeners[at] = stop
	}
	return nil
}

func (m *nginxMaster) reload(thread *userland.Process) {
	m.log(thread, "notice", "signal 1 (SIGHUP) received, reconfiguring")
	err := m.load(thread)
	if err == nil {
		err = m.bind(thread)
	}
	if err != nil {
		m.log(thread, "emerg", err.Error())
	}
}

func (m *nginxMaster) log(thread *userland.Process, level, message string) {
	settings := m.config.setting("error_log", "/var/log/nginx/error.log")
	if level != "notice" || slices.Contains(settings, "notice") || slices.Contains(settings, "info") {
		line := fmt.Sprintf("%s [%s] %d#%[3]d: %s\n", thread.Now().Format("2006/01/02 15:04:05"), level, m.p.PID(), message)
		appendLog(thread, settings[0], line)
	}
}

// appendLog loses a line that cannot be written, as nginx does.
func appendLog(thread *userland.Process, name, line string) {
	if name == "stderr" {
		name = "/dev/stderr"
	}
	if name != "off" {
		_ = thread.WriteFile(name, line, vfs.Appending)
	}
}
