package images

import (
	"slices"
	"strings"
	"sync"

	"github.com/minikubeapi/minikube-api/internal/kubelet/userland"
	"github.com/minikubeapi/minikube-api/internal/kubelet/userland/programs"
	"github.com/minikubeapi/minikube-api/internal/kubelet/userland/servers"
	"github.com/minikubeapi/minikube-api/internal/kubelet/userland/shell"
)

type (
	byPath = map[string]string
	byName = map[string]userland.Program
)

var words = strings.Fields

const alpineTags = `alpine`

// table is searched in order, so an entry for some tags comes before the one for the rest.
var table = sync.OnceValue(func() []*entry {
	return slices.Concat(systems(), webServers(), stores(), testImages(), samples())
})

var generic = sync.OnceValue(func() *entry {
	return &entry{
		base: debian(), partial: true, programs: byName{"sh": shell.Ash.Run, "nslookup": programs.BindNslookup},
		binaries: byPath{"/usr/bin": procpsPrograms + " curl dig envsubst killall nc nslookup ping wget"},
	}
})

func systems() []*entry {
	old := byName{"nslookup": programs.OldNslookup}
	bind := byName{"nslookup": programs.BindNslookup}
	return []*entry{
		{repositories: "/busybox", tags: `^1\.2[0-8]\b`, base: busybox(), cmd: words("sh"), programs: old},
		{repositories: "google-containers/busybox google_containers/busybox", base: busybox(), cmd: words("sh"), programs: old},
		{repositories: "/busybox", base: busybox(), cmd: words("sh")},
		{repositories: "radial/busyboxplus", base: busybox(), cmd: words("/bin/sh"), programs: old, binaries: byPath{"/usr/bin": "curl"}},
		{repositories: "alpine", base: alpine(), cmd: words("/bin/sh")},
		{
			repositories: "bash", base: alpine(), cmd: words("bash"), binaries: byPath{"/usr/local/bin": "bash"},
			entrypoint: words("docker-entrypoint.sh"), files: byPath{"/usr/local/bin/docker-entrypoint.sh": entrypointFor("bash")},
		},
		{repositories: "debian", base: debian(), cmd: words("bash")},
		{
			repositories: "ubuntu", base: debian(service{"ubuntu", 1000}), cmd: words("/bin/bash"),
			binaries: byPath{"/usr/bin": procpsPrograms}, files: byPath{"/etc/os-release": "NAME=\"Ubuntu\"\nID=ubuntu\nID_LIKE=debian\n"},
		},
		{
			repositories: "perl", base: debian(), cmd: words("perl -de0"),
			binaries: byPath{"/usr/local/bin": "perl cpanm", "/usr/bin": procpsPrograms + " curl gcc git make python3 wget"},
		},
		{
			repositories: "curlimages/curl curl/curl", base: alpine(service{"curl_user", 100}), uid: 100, gid: 100, userName: "curl_user",
			entrypoint: words("/entrypoint.sh"), cmd: words("curl"), workingDir: "/home/curl_user",
			binaries: byPath{"/usr/bin": "curl"}, files: byPath{"/entrypoint.sh": curlEntrypoint}, owned: words("/home/curl_user/"), owner: 100,
		},
		{
			repositories: "alpine/curl", base: alpine(), entrypoint: words("/entrypoint.sh"), cmd: words("curl"),
			binaries: byPath{"/usr/bin": "curl"}, files: byPath{"/entrypoint.sh": curlEntrypoint},
		},
		{
			repositories: "/jessie-dnsutils /dnsutils", base: debian(), cmd: words("bash"), programs: bind,
			binaries: byPath{"/usr/bin": procpsPrograms + " dig host ip nslookup ping"},
		},
		{
			repositories: "nicolaka/netshoot", base: alpine(), cmd: words("bash"), programs: bind, partial: true,
			binaries: byPath{"/bin": "bash", "/usr/bin": "curl dig"},
		},
		{repositories: "polinux/stress", base: alpine(), cmd: words("/bin/sh"), binaries: byPath{"/usr/local/bin": "stress", "/bin": "bash"}},
		{repositories: "vish/stress", entrypoint: words("/stress"), binaries: byPath{"/": "stress"}},
		{repositories: "non-existing-repo/non-existing-image", published: `^$`},
		{repositories: "/pause", entrypoint: words("/pause"), binaries: byPath{"/": "pause"}, uid: 65535, gid: 65535},
	}
}

func webServers() []*entry {
	account := service{"nginx", 101}
	return []*entry{
		nginx("nginx nginx/nginx", alpineTags, alpine(account)),
		nginx("nginx nginx/nginx", "", debian(account)),
		unprivileged(nginx("/nginx-unprivileged", alpineTags, alpine(account))),
		unprivileged(nginx("/nginx-unprivileged", "", debian(account))),
		slim(nginx("/nginx-slim", "", debian(account))),
		httpd(alpineTags, alpine(service{"www-data", 82})),
		httpd("", debian()),
	}
}

func httpd(tags string, on base) *entry {
	return &entry{
		repositories: "httpd", tags: tags, base: on, cmd: words("httpd-foreground"), workingDir: "/usr/local/apache2",
		stopSignal: userland.SIGWINCH, version: "2.4.65", env: words("HTTPD_PREFIX=/usr/local/apache2 HTTPD_VERSION={version}"),
		binaries: byPath{"/usr/local/bin": "httpd-foreground apachectl ab htpasswd"},
		files: byPath{
			"/usr/local/apache2/conf/httpd.conf":   "Listen 80\nDocumentRoot \"/usr/local/apache2/htdocs\"\n",
			"/usr/local/apache2/htdocs/index.html": "<html><body><h1>It works!</h1></body></html>\n",
			"/usr/local/apache2/logs/":             "",
		},
	}
}

func stores() []*entry {
	redis := func(tags string, on base) *entry {
		return &entry{
			repositories: "redis", tags: tags, base: on, entrypoint: words("docker-entrypoint.sh"), cmd: words("redis-server"),
			workingDir: "/data", owned: words("/data/"), owner: 999, version: "8.2.1", env: words("REDIS_VERSION={version}"),
			binaries: byPath{"/usr/local/bin": "redis-server redis-cli redis-benchmark redis-sentinel"},
			files:    byPath{"/usr/local/bin/docker-entrypoint.sh": entrypointFor("redis-server")},
		}
	}
	return []*entry{
		redis(alpineTags, alpine(service{"redis", 999})),
		redis("", debian(service{"redis", 999})),
		{repositories: "etcd", cmd: words("/usr/local/bin/etcd"), binaries: byPath{"/usr/local/bin": "etcd etcdctl"}},
	}
}

// testImages are those of Kubernetes' own tests.
func testImages() []*entry {
	return []*entry{
		{
			repositories: "/agnhost", base: alpine(), entrypoint: words("/agnhost"), cmd: words("pause"),
			binaries: byPath{"/": "agnhost", "/bin": "bash", "/usr/bin": "curl dig host iperf ss"},
			links:    byPath{"/usr/local/bin/agnhost": "/agnhost"}, programs: byName{"nslookup": programs.BindNslookup},
		},
		{repositories: "/serve_hostname /serve-hostname", base: busybox(), entrypoint: words("/serve_hostname"), binaries: byPath{"/": "serve_hostname"}},
		{repositories: "liveness google_containers/liveness", cmd: words("/server"), binaries: byPath{"/": "server"}},
		{repositories: "goproxy google_containers/goproxy", entrypoint: words("/goproxy"), binaries: byPath{"/": "goproxy"}},
		{repositories: "/test-webserver", entrypoint: words("/test-webserver"), binaries: byPath{"/": "test-webserver"}},
	}
}

// samples are the applications that tutorials deploy.
func samples() []*entry {
	node := byPath{"/usr/local/bin": "node npm", "/usr/bin": procpsPrograms + " curl git wget"}
	return []*entry{
		{
			repositories: "/kubernetes-bootcamp", published: `^v[12]$`, base: debian(), cmd: []string{"/bin/sh", "-c", "node server.js"},
			binaries: node, files: byPath{"/server.js": bootcampScript}, programs: byName{"node": servers.Bootcamp},
			env: words("NPM_CONFIG_LOGLEVEL=info NODE_VERSION=6.3.1"),
		},
		{
			repositories: "/node-hello", base: debian(), cmd: []string{"/bin/sh", "-c", "node server.js"},
			binaries: node, files: byPath{"/server.js": helloScript}, programs: byName{"node": servers.NodeHello},
		},
		{repositories: "/hello-app", cmd: words("/hello-app"), binaries: byPath{"/": "hello-app"}, env: words("PORT=8080"), version: "1.0"},
		{
			repositories: "/hpa-example", base: debian(), cmd: words("apache2-foreground"), workingDir: "/var/www/html",
			binaries: byPath{"/usr/local/bin": "apache2-foreground php", "/usr/bin": procpsPrograms + " curl"},
		},
		{
			repositories: "/echoserver", base: debian(), cmd: []string{"nginx", "-g", "daemon off;"},
			binaries: byPath{"/usr/sbin": "nginx", "/usr/bin": procpsPrograms + " curl"}, programs: byName{"nginx": servers.EchoNginx},
		},
		{repositories: "kicbase/echo-server jmalloc/echo-server", entrypoint: words("/bin/echo-server"), binaries: byPath{"/bin": "echo-server"}},
		{
			repositories: "hashicorp/http-echo", entrypoint: words("/http-echo"), binaries: byPath{"/": "http-echo"},
			uid: 65532, gid: 65532, env: words("ECHO_TEXT=hello-world"),
		},
		{
			repositories: "dgkanatsios/simpleapp", base: alpine(), entrypoint: words("simpleapp"),
			binaries: byPath{"/usr/local/bin": "simpleapp"}, programs: byName{"simpleapp": servers.SimpleApp},
		},
	}
}
