package images

// entrypointFor is the script of an image that takes either a command, or only the arguments of its own program.
func entrypointFor(program string) string {
	return "#!/bin/sh\ncase $1 in\n-* | *.conf) exec " + program + " \"$@\" ;;\nesac\nexec \"$@\"\n"
}

const curlEntrypoint = `#!/bin/sh
case $1 in
-*) ;;
*) command -v "$1" >/dev/null && exec "$@" ;;
esac
exec curl "$@"
`

const bootcampScript = `// minikube-api simulates this server, and runs no JavaScript. It does what follows, and logs each request.
require('http').createServer((request, response) => {
  response.end('Hello Kubernetes bootcamp! | Running on: ' + process.env.HOSTNAME + ' | v=' + version + '\n');
}).listen(8080);
`

const helloScript = `// minikube-api simulates this server, and runs no JavaScript. It does what follows.
require('http').createServer((request, response) => response.end('Hello Kubernetes!')).listen(8080);
`
