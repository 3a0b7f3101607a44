package servers

import (
	"cmp"
	"fmt"
	"net/netip"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/minikubeapi/minikube-api/internal/kubelet/userland"
)

// A directive is a statement of nginx's configuration, with its block if it has one.
type directive struct {
	name   string
	args   []string
	block  []*directive
	parent *directive
	place  string // file:line

	upstreams []netip.AddrPort // of a location with proxy_pass
	requests  int              // that it has passed on
}

func (d *directive) all(name string) []*directive {
	return slices.DeleteFunc(slices.Clone(d.block), func(child *directive) bool { return child.name != name })
}

// own returns the arguments of a directive in this block.
func (d *directive) own(name string) []string {
	if found := d.all(name); len(found) > 0 {
		return found[0].args
	}
	return nil
}

// setting returns the arguments of a directive in this block or the nearest around it, or else the defaults.
func (d *directive) setting(name string, defaults ...string) []string {
	for ; d != nil; d = d.parent {
		if args := d.own(name); args != nil {
			return args
		}
	}
	return defaults
}

// nginxDirectives has the blocks in which each directive that we act on may stand.
var nginxDirectives = map[string]string{
	"events": "main", "http": "main", "user": "main", "pid": "main", "daemon": "main", "error_log": "main http server location",
	"client_body_temp_path": "http", "upstream": "http", "server": "http upstream", "listen": "server", "server_name": "server", "location": "server",
	"root": "http server location", "index": "http server location", "access_log": "http server location",
	"default_type": "http server location", "add_header": "http server location", "proxy_set_header": "http server location",
	"return": "server location", "try_files": "server location", "alias": "location", "proxy_pass": "location",
}

// nginxMostArgs is how a forgotten semicolon is noticed.
var nginxMostArgs = map[string]int{
	"root": 1, "alias": 1, "pid": 1, "daemon": 1, "include": 1, "default_type": 1, "proxy_pass": 1, "sendfile": 1, "gzip": 1,
	"worker_processes": 1, "worker_connections": 1, "keepalive_timeout": 2, "user": 2, "error_log": 2, "return": 2,
	"location": 2, "proxy_set_header": 2, "add_header": 3,
}

func isNotListenOption(word string) bool {
	return !strings.Contains(word, "=") && !slices.Contains([]string{"default_server", "default", "reuseport", "deferred"}, word)
}

// nginxTuning are the directives that change nothing which is simulated.
var nginxTuning = strings.Fields(`worker_processes worker_connections worker_rlimit_nofile multi_accept use sendfile tcp_nopush
	tcp_nodelay keepalive_timeout keepalive types_hash_max_size server_names_hash_bucket_size server_tokens log_format
	gzip gzip_types charset client_max_body_size proxy_temp_path fastcgi_temp_path uwsgi_temp_path
	scgi_temp_path proxy_http_version proxy_buffering proxy_redirect proxy_read_timeout proxy_send_timeout`)

var nginxToken = regexp.MustCompile(`(?s)#[^\n]*|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|[;{}]|[^\s;{}]+`)

var nginxEscapes = strings.NewReplacer(`\n`, "\n", `\t`, "\t", `\r`, "\r", `\"`, `"`, `\'`, `'`, `\\`, `\`)

const (
	maxNginxConfig = 64 << 10
	maxNginxFiles  = 64
)

type nginxParser struct {
	p     *userland.Process
	size  int
	files int
}

func (n *nginxParser) parseFile(name string, into *directive) error {
	text, err := n.p.ReadFile(name)
	if err != nil {
		return fmt.Errorf("open() %q failed (%w)", name, err)
	}
	return n.parse(name, strings.TrimPrefix(text, "\ufeff"), into)
}

func (n *nginxParser) parse(file, text string, top *directive) error {
	if n.size, n.files = n.size+len(text), n.files+1; n.size > maxNginxConfig || n.files > maxNginxFiles {
		n.p.Refuse("with so large a configuration")
	}
	into, words := top, []string(nil)
	for _, at := range nginxToken.FindAllStringIndex(text, -1) {
		token := text[at[0]:at[1]]
		switch {
		case token[0] == '#':
			continue
		case len(token) > 1 && (token[0] == '"' || token[0] == '\''):
			words = append(words, nginxEscapes.Replace(token[1:len(token)-1]))
			continue
		case token != ";" && token != "{" && token != "}":
			words = append(words, token)
			continue
		}
		place := fmt.Sprintf("%s:%d", file, 1+strings.Count(text[:at[0]], "\n"))
		if (token == "}") != (len(words) == 0) || token == "}" && into == top {
			return fmt.Errorf("unexpected %q in %s", token, place)
		}
		if token == "}" {
			into = into.parent
			continue
		}
		d := &directive{name: words[0], args: words[1:], parent: into, place: place}
		if err := n.add(d, token == "{"); err != nil {
			return err
		}
		if words = nil; token == "{" {
			into = d
		}
	}
	if into != top || len(words) > 0 {
		return fmt.Errorf(`unexpected end of file, expecting ";" or "}" in %s`, file)
	}
	return nil
}

func (n *nginxParser) add(d *directive, hasBlock bool) error {
	n.p.Work(1)
	contexts, known := nginxDirectives[d.name]
	switch {
	case len(d.args) == 0 && (d.name == "include" || known && (!hasBlock || !isBare(d))) || len(d.args) > cmp.Or(nginxMostArgs[d.name], len(d.args)):
		return fmt.Errorf("invalid number of arguments in %q directive in %s", d.name, d.place)
	case d.name == "include":
		return n.include(d)
	case slices.Contains(nginxTuning, d.name) || isStockErrorPage(d):
		if hasBlock {
			return fmt.Errorf("directive %q is not terminated by \";\" in %s", d.name, d.place)
		}
	case !known || d.name == "location" && (d.parent.name == "location" || strings.HasPrefix(d.args[0], "~")):
		n.p.Refuse(fmt.Sprintf("with the directive %q in %s", d.name, d.place))
	case !slices.Contains(strings.Fields(contexts), d.parent.name):
		return fmt.Errorf("%q directive is not allowed here in %s", d.name, d.place)
	case d.name == "listen" && slices.Contains(d.args, "ssl"):
		n.p.Refuse("with TLS in " + d.place)
	case d.name == "listen" && slices.ContainsFunc(d.args[1:], isNotListenOption):
		return fmt.Errorf("invalid parameter of \"listen\" in %s", d.place)
	default:
		d.parent.block = append(d.parent.block, d)
	}
	return nil
}

// isBare reports whether a directive is a block that takes no arguments.
func isBare(d *directive) bool {
	return d.name == "events" || d.name == "http" || d.name == "server" && d.parent.name != "upstream"
}

// isStockErrorPage is for the line that most configurations copy from the image's. Our own page stands in for that one.
func isStockErrorPage(d *directive) bool {
	return d.name == "error_page" && slices.Contains(d.args, "/50x.html")
}

func (n *nginxParser) include(d *directive) error {
	name := d.args[0]
	if !path.IsAbs(name) {
		name = path.Join("/etc/nginx", name)
	}
	dir, pattern := path.Split(name)
	if !strings.Contains(pattern, "*") {
		return n.parseFile(name, d.parent)
	}
	entries, _ := n.p.FS.ReadDir(dir) // A pattern may match nothing.
	for _, entry := range entries {
		n.p.Work(1)
		if matched, _ := path.Match(pattern, entry.Name); matched && entry.Name[0] != '.' {
			if err := n.parseFile(dir+entry.Name, d.parent); err != nil {
				return err
			}
		}
	}
	return nil
}
