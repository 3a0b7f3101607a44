package userland_test

import (
	"net/netip"
	"strings"
	"testing"
	"time"

	"github.com/minikubeapi/minikube-api/internal/kubelet/userland"
	"github.com/minikubeapi/minikube-api/internal/kubelet/userland/vfs"
)

func TestServersAnswerAndStop(t *testing.T) {
	const waits = -1
	for _, c := range []struct {
		image, args, url, page string
		stopped                int
	}{
		{"nginx:1.14.2", "", "web/none", "…404 Not Found…nginx/1.14.2…", 0},
		{"docker.io/library/nginx:alpine", "", "web", "…Welcome to nginx!…", 0},
		{"nginxinc/nginx-unprivileged", "", "web:8080", "…Welcome to nginx!…", 0},
		{"registry.k8s.io/nginx-slim:0.21", "", "localhost", "…Welcome to nginx!…", 0},
		{"httpd", "", "web", "…It works!…", 0},
		{"registry.k8s.io/e2e-test-images/agnhost:2.53", "netexec --http-port=81", "web:81/echo?msg=hi", "hi", 0},
		{"registry.k8s.io/e2e-test-images/agnhost:2.40", "liveness", "web:8080/healthz", "ok", 2},
		{"registry.k8s.io/serve_hostname", "", "web:9376", "pod\n", waits},
		{"gcr.io/google-samples/kubernetes-bootcamp:v1", "", "web:8080", "Hello Kubernetes bootcamp! | Running on: pod | v=1\n", waits},
		{"docker.io/jocatalin/kubernetes-bootcamp:v2", "", "web:8080", "… | v=2\n", waits},
		{"us-docker.pkg.dev/google-samples/containers/gke/hello-app:2.0", "", "web:8080", "Hello, world!\nVersion: 2.0.0\nHostname: pod\n", 2},
		{"registry.k8s.io/hpa-example", "", "web", "OK!", 0},
		{"registry.k8s.io/echoserver:1.10", "", "web:8080/a?b", "Hostname: pod…client_address=10.244.0.5…query=b…", 0},
		{"kicbase/echo-server:1.0", "", "web:8080", "Request served by pod…", 2},
		{"hashicorp/http-echo", "-text=apple", "web:5678", "apple\n", 2},
		{"dgkanatsios/simpleapp", "", "web:8080", "Hello world from pod…", 0},
		{"registry.k8s.io/etcd:3.5.1-0", "", "web:2379/health", `{"health":"true"…`, 0},
	} {
		inPod(t, c.image, func(t *testing.T, p *pod) {
			var args []string
			server := p.create(c.image, userland.Spec{})
			main := server.serve(append(args, strings.Fields(c.args)...)...)
			p.create("curlimages/curl", userland.Spec{}).serve(c.url).want(0, c.page)
			main.Signal(server.image.StopSignal)
			if c.stopped != waits {
				main.want(c.stopped, "…")
			} else if main.endsWithin(30 * time.Second) {
				t.Error("it ended within its grace period")
			}
		})
	}
}

func TestNginx(t *testing.T) {
	inPod(t, "serves its volume and logs", func(_ *testing.T, p *pod) {
		c := p.create("nginx", userland.Spec{Mounts: []vfs.Mount{{Path: "/usr/share/nginx/html", Volume: vfs.NewVolume(0o777, 0)}}})
		main := c.serve()
		c.sh(`curl -f localhost`).want(22, "curl: (22) The requested URL returned error: 403\n")
		c.sh(`hostname >/usr/share/nginx/html/index.html; curl localhost; curl -so /dev/null -w '%{http_code}' localhost/../../../../etc/passwd`).want(0, "pod\n404")
		p.create("busybox", userland.Spec{}).sh(`wget web && cat index.html`).want(0, "Connecting to web (10.96.0.20:80)\nsaving to 'index.html'\n…pod\n")
		main.wrote(`…start worker processes…directory index is forbidden…10.244.0.5 - - [01/Jan/2000:00:00:00 +0000] "GET / HTTP/1.1" 200 4 "-" "Wget" "-"` + "\n")
	})
	inPod(t, "reads its configuration only when told", func(_ *testing.T, p *pod) {
		config := projected(map[string]string{"a.conf": "upstream b { server web:82; }\r\nserver { listen 81; location /x/ { proxy_pass http://b/; } }\r\n" +
			`server { listen 82; location / { return 200 "at $uri\n"; } }`})
		c := p.create("nginx", userland.Spec{Mounts: []vfs.Mount{{Path: "/etc/nginx/conf.d", Volume: config, ReadOnly: true}}})
		c.serve()
		project(config, map[string]string{"a.conf": `server { listen 83; return 200 "new"; }`})
		c.sh(`curl web:81/x/y; curl -s web; echo $?; nginx -s reload 2>/dev/null; sleep 1; curl web:83; curl -s web:81`).want(7, "at /y\n7\nnew")
	})
	user := int64(1000)
	for want, spec := range map[string]userland.Spec{
		`mkdir() "/var/cache/nginx/client_temp" failed (Permission denied)`:     {UID: &user},
		`mkdir() "/var/cache/nginx/client_temp" failed (Read-only file system)`: {ReadOnlyRoot: true},
		`unexpected "}" in /etc/nginx/nginx.conf:2`:                             {Mounts: []vfs.Mount{mountFile("/etc/nginx/nginx.conf", "events {}\nhttp { root /x }")}},
		`invalid parameter of "listen" in /etc/nginx/conf.d/default.conf:2`:     {Mounts: []vfs.Mount{mountFile("/etc/nginx/conf.d/default.conf", "server { listen 80\nroot /x; }")}},
		`host not found in upstream "db" in /etc/nginx/conf.d/default.conf:1`:   {Mounts: []vfs.Mount{mountFile("/etc/nginx/conf.d/default.conf", "server { location / { proxy_pass http://db; } }")}},
	} {
		inPod(t, want, func(_ *testing.T, p *pod) { p.create("nginx", spec).serve().want(1, "…nginx: [emerg] "+want+"\n") })
	}
	inPod(t, "twice in a Pod", func(_ *testing.T, p *pod) {
		p.create("nginx", userland.Spec{}).serve()
		p.create("nginx", userland.Spec{}).serve().want(1, "…bind() to 0.0.0.0:80 failed (98: Address already in use)\n")
	})
	runScripts(t, "nginx", "sh", []scriptCase{{`nginx >/dev/null 2>&1; curl -sI localhost | head -1`, 0, "HTTP/1.1 200 OK\r\n"}})
}

func TestRedis(t *testing.T) {
	inPod(t, "settings, keys and restart", func(_ *testing.T, p *pod) {
		spec := userland.Spec{Mounts: []vfs.Mount{
			mountFile("/redis-master/redis.conf", "maxmemory 2mb\nmaxmemory-policy allkeys-lru\n"), {Path: "/data", Volume: vfs.NewVolume(0o777, 0)},
		}}
		c := p.create("redis:5.0.4", spec)
		main := c.serve("redis-server", "/redis-master/redis.conf")
		c.startCommand(userland.Command{Args: []string{"redis-cli", "CONFIG", "GET", "maxmemory"}, Terminal: true}).want(0, "1) \"maxmemory\"\r\n2) \"2097152\"\r\n")
		c.sh(`printf 'set a "b c"\nincr n\nrpush l x y\nlpop l\n' | redis-cli; redis-cli hset h k v`).want(125, "OK\n1\n2\nx\n…is not simulated\n")
		main.Signal(userland.SIGTERM)
		main.want(0, "…Ready to accept connections…bye bye...\n")

		c = p.create("redis:alpine", spec)
		c.serve("--requirepass", "secret")
		c.sh(`redis-cli ping; redis-cli -h web -a secret get a; redis-cli -a secret lrange l 0 -1`).want(0, "NOAUTH Authentication required.\nb c\ny\n")
	})
}

func TestHealthChecks(t *testing.T) {
	inPod(t, "gRPC", func(t *testing.T, p *pod) {
		p.create("registry.k8s.io/e2e-test-images/agnhost:2.40", userland.Spec{}).serve("grpc-health-checking", "--delay-unhealthy-sec", "5")
		check := func(port uint16, want string) {
			t.Helper()
			conn, err := p.network.Dial(t.Context(), netip.AddrPortFrom(netip.IPv4Unspecified(), port))
			if err != nil {
				t.Fatal(err)
			}
			defer conn.Close()
			if got, err := userland.CheckHealth(conn, ""); got != want || (err != nil) != (want == "") {
				t.Errorf("port %d: got %q, %v, want %q", port, got, err, want)
			}
		}
		check(5000, "SERVING")
		check(8080, "")
		time.Sleep(6 * time.Second)
		check(5000, "NOT_SERVING")
	})
	inPod(t, "liveness", func(_ *testing.T, p *pod) {
		p.create("registry.k8s.io/liveness", userland.Spec{}).serve()
		p.create("busybox", userland.Spec{}).sh(`wget -qO- web:8080/healthz; sleep 11; wget -qO- web:8080/healthz`).
			want(1, "okwget: server returned error: HTTP/1.1 500 Internal Server Error\n")
	})
}

func TestBusyboxServers(t *testing.T) {
	runScripts(t, "busybox", "sh", []scriptCase{
		{`echo hi >/var/www/index.html; httpd -p 81 -h /var/www; wget -qO- localhost:81`, 0, "hi\n"},
		{`while true; do echo -e 'HTTP/1.1 200 OK\n\nhi' | nc -l -p 80 -w 1 >/dev/null; done & for i in 1 2; do sleep 1; wget -qO- web; done`, 0, "hi\nhi\n"},
	})
}
