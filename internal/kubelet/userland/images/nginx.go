package images

import (
	"strings"

	"github.com/minikubeapi/minikube-api/internal/kubelet/userland"
)

// nginxTags leaves out what tutorials mistype on purpose, such as 1.91, 1.161 and sometag.
const nginxTags = `^(1(\.[1-3]?\d(\.\d\d?)?)?|latest|stable|mainline|alpine[\d.]*|perl|otel|slim|bullseye|bookworm|trixie)(-|$)`

func nginx(repositories, tags string, on base) *entry {
	return &entry{
		repositories: repositories, tags: tags, published: nginxTags, base: on,
		entrypoint: words("/docker-entrypoint.sh"), cmd: []string{"nginx", "-g", "daemon off;"},
		stopSignal: userland.SIGQUIT, version: "1.29.1", env: words("NGINX_VERSION={version}"),
		binaries: byPath{"/usr/sbin": "nginx service", "/usr/bin": "curl envsubst openssl"},
		files: byPath{
			"/docker-entrypoint.sh": nginxEntrypoint, "/etc/nginx/nginx.conf": nginxConfig, "/etc/nginx/conf.d/default.conf": nginxSite,
			"/etc/nginx/mime.types": "# The usual types are built in.\n", "/var/cache/nginx/": "",
			"/usr/share/nginx/html/index.html": nginxWelcome, "/usr/share/nginx/html/50x.html": "<h1>An error occurred.</h1>\n",
		},
		links: byPath{"/var/log/nginx/access.log": "/dev/stdout", "/var/log/nginx/error.log": "/dev/stderr"},
	}
}

// unprivileged writes only to /tmp, and listens on 8080.
func unprivileged(e *entry) *entry {
	e.uid, e.gid, e.owner, e.owned = 101, 101, 101, words("/etc/nginx/conf.d/")
	e.files["/etc/nginx/conf.d/default.conf"] = strings.Replace(nginxSite, "80;", "8080;", 1)
	e.files["/etc/nginx/nginx.conf"] = strings.NewReplacer(
		"user nginx;\n", "", "/run/nginx.pid", "/tmp/nginx.pid", "http {\n", "http {\n    client_body_temp_path /tmp/client_temp;\n",
	).Replace(nginxConfig)
	return e
}

// slim is the nginx of the StatefulSet tutorials, whose tags are not nginx's versions.
func slim(e *entry) *entry {
	e.published, e.entrypoint, e.env = "", nil, nil
	e.binaries["/usr/bin"] += " " + procpsPrograms
	return e
}

const nginxEntrypoint = `#!/bin/sh
if [ "$1" = nginx ]; then
	for template in /etc/nginx/templates/*.template; do
		[ -f "$template" ] || continue
		defined=$(env | sed -n 's/^\([A-Za-z0-9_]*\)=.*/$\1/p')
		envsubst "$defined" <"$template" >"/etc/nginx/conf.d/$(basename "$template" .template)"
	done
	echo "$0: Configuration complete; ready for start up"
fi
exec "$@"
`

const nginxConfig = `user nginx;
worker_processes auto;
error_log /var/log/nginx/error.log notice;
pid /run/nginx.pid;

events {
    worker_connections 1024;
}

http {
    include /etc/nginx/mime.types;
    default_type application/octet-stream;
    access_log /var/log/nginx/access.log;
    include /etc/nginx/conf.d/*.conf;
}
`

const nginxSite = `server {
    listen 80;
    server_name localhost;

    location / {
        root /usr/share/nginx/html;
        index index.html index.htm;
    }
}
`

const nginxWelcome = `<!DOCTYPE html>
<html>
<head>
<title>Welcome to nginx!</title>
</head>
<body>
<h1>Welcome to nginx!</h1>
<p>This page is /usr/share/nginx/html/index.html, in a container that minikube-api simulates.</p>
</body>
</html>
`
