package servers

import (
	"cmp"
	"fmt"
	"iter"
	"net/http"
	"net/netip"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

func (m *nginxMaster) handle(at netip.AddrPort, r request) response {
	master, version := r.p.FS.User, "nginx/"+r.p.Container().Image.Version
	dropRoot(r.p, m.config.setting("user", "nobody")[0])
	block := m.server(at, r)
	if block.own("return") == nil {
		block = location(block, r.cleanPath())
	}
	answer, err := respond(block, r)
	answer = answer.withErrorPage("<html>\r\n<head><title>%[1]s</title></head>\r\n<body>\r\n<center><h1>%[1]s</h1></center>\r\n" +
		"<hr><center>" + version + "</center>\r\n</body>\r\n</html>\r\n")
	answer.header.Set("Server", version)
	for name, value := range headers(block, "add_header", r) {
		answer.header.Add(name, value)
	}
	r.p.FS.User = master // who opened the logs
	if err != nil {
		m.log(r.p, "error", fmt.Sprintf("%v, client: %s, request: %+q", err, r.peer.Addr(), r.Method+" "+r.RequestURI+" "+r.Proto))
	}
	appendLog(r.p, block.setting("access_log", "/var/log/nginx/access.log")[0], fmt.Sprintf("%s %+q %+q %+q\n",
		commonLog(r, answer), cmp.Or(r.Referer(), "-"), cmp.Or(r.UserAgent(), "-"), cmp.Or(r.Header.Get("X-Forwarded-For"), "-")))
	return answer
}

// server picks the block for a request: by name, or else the default of the port.
func (m *nginxMaster) server(at netip.AddrPort, r request) (chosen *directive) {
	host, _, _ := strings.Cut(r.Host, ":")
	for _, server := range serversOf(m.config) {
		switch addresses, _ := listenAddresses(server); {
		case !slices.Contains(addresses, at):
		case slices.Contains(server.own("server_name"), host):
			return server
		case chosen == nil || slices.Contains(server.own("listen"), "default_server"):
			chosen = server
		}
	}
	return cmp.Or(chosen, m.config) // There is none if a reload has just dropped the port.
}

// location picks the exact match for a path, or else the longest prefix.
func location(server *directive, uri string) *directive {
	chosen, length := server, -1
	for _, l := range server.all("location") {
		switch prefix := l.args[len(l.args)-1]; {
		case l.args[0] == "=" && prefix == uri:
			return l
		case l.args[0] != "=" && strings.HasPrefix(uri, prefix) && len(prefix) > length:
			chosen, length = l, len(prefix)
		}
	}
	return chosen
}

func respond(block *directive, r request) (response, error) {
	if args := block.own("return"); args != nil {
		return returned(block, args, r), nil
	}
	if block.own("proxy_pass") != nil {
		return proxy(block, r)
	}
	if r.Method != http.MethodGet && r.Method != http.MethodHead {
		return plain(http.StatusMethodNotAllowed, ""), nil
	}
	uri := r.cleanPath()
	for _, try := range block.own("try_files") {
		if status, err := strconv.Atoi(strings.TrimPrefix(try, "=")); err == nil {
			return plain(status, ""), nil
		}
		uri = expandVariables(try, r)
		if info, err := r.p.FS.Stat(fileFor(block, uri)); err == nil && info.Mode.IsDir() == strings.HasSuffix(try, "/") {
			break
		}
	}
	answer, err := serveFile(r, fileFor(block, uri), block.setting("index", "index.html")...)
	if err != nil {
		err = fmt.Errorf("open() %+q failed (%w)", fileFor(block, uri), err)
	}
	return answer, err
}

func fileFor(block *directive, uri string) string {
	if alias := block.own("alias"); alias != nil {
		return alias[0] + strings.TrimPrefix(uri, block.args[len(block.args)-1])
	}
	return block.setting("root", "/etc/nginx/html")[0] + uri
}

func returned(block *directive, args []string, r request) response {
	status, err := strconv.Atoi(args[0])
	text := expandVariables(args[len(args)-1], r)
	if err != nil {
		status = http.StatusFound
	} else if len(args) == 1 {
		text = ""
	}
	if status/100 != 3 {
		return typed(status, block.setting("default_type", "text/plain")[0], text)
	}
	moved := plain(status, "")
	moved.header.Set("Location", text)
	return moved
}

// headers yields what the nearest block that has any says in add_header or proxy_set_header.
func headers(block *directive, name string, r request) iter.Seq2[string, string] {
	for block.parent != nil && block.own(name) == nil {
		block = block.parent
	}
	return func(yield func(string, string) bool) {
		for _, d := range block.all(name) {
			if len(d.args) > 1 && !yield(d.args[0], expandVariables(d.args[1], r)) {
				return
			}
		}
	}
}

var nginxVariable = regexp.MustCompile(`\$\w+`)

func expandVariables(text string, r request) string {
	host, _, _ := strings.Cut(r.Host, ":")
	values := map[string]string{
		"$hostname": r.p.Container().Hostname, "$server_addr": r.p.Container().Address, "$host": host, "$http_host": r.Host,
		"$uri": r.cleanPath(), "$request_uri": r.RequestURI, "$request_method": r.Method, "$scheme": "http",
		"$remote_addr": r.peer.Addr().String(), "$proxy_add_x_forwarded_for": r.peer.Addr().String(),
	}
	return nginxVariable.ReplaceAllStringFunc(text, func(name string) string {
		value, known := values[name]
		if header, ok := strings.CutPrefix(name, "$http_"); ok && !known {
			value = r.Header.Get(strings.ReplaceAll(header, "_", "-"))
		} else if !known {
			r.p.NotSimulated("nginx's variable " + name)
			return name
		}
		r.p.Allocate(len(value))
		return value
	})
}
