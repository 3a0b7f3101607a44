package kubelet

import (
	"cmp"
	"context"
	"fmt"
	"io"
	stdlog "log"
	"net"
	"net/http"
	"net/http/httputil"
	"net/netip"
	"net/url"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime"
	utilnet "k8s.io/apimachinery/pkg/util/net"
	"k8s.io/apiserver/pkg/endpoints/request"

	"github.com/minikubeapi/minikube-api/internal/kubelet/network"
	"github.com/minikubeapi/minikube-api/internal/kubelet/streaming"
	"github.com/minikubeapi/minikube-api/internal/loop"
)

// Connect serves a request that an API server passes on to the nodes: exec, attach, port-forward or proxy. The
// object is a Pod, or a Service for a proxy. An error is an API status, and means that nothing has been answered.
func (f *Fleet) Connect(w http.ResponseWriter, r *http.Request, object, options runtime.Object) error {
	if f.network == nil {
		return badRequest("this cluster has no simulated nodes, so there is nothing to connect to")
	}
	ctx, cancel := context.WithCancel(r.Context())
	defer cancel()
	defer context.AfterFunc(f.life, cancel)()
	r = r.WithContext(ctx)

	pod, _ := object.(*corev1.Pod)
	switch o := options.(type) {
	case *corev1.PodExecOptions:
		return f.exec(w, r, pod, o)
	case *corev1.PodAttachOptions:
		return f.attach(w, r, pod, o)
	case *corev1.PodPortForwardOptions:
		return f.portForward(w, r, pod)
	case *corev1.PodProxyOptions:
		return proxy(w, r, o.Path, func(ctx context.Context, port string) (net.Conn, error) { return f.dialPod(ctx, pod, port) })
	case *corev1.ServiceProxyOptions:
		return proxy(w, r, o.Path, func(ctx context.Context, port string) (net.Conn, error) {
			return f.controlPlane().DialService(ctx, loop.KeyOf(object.(*corev1.Service)), port)
		})
	}
	return badRequest("the simulated nodes have no API of their own to connect to")
}

// portForward connects from inside the Pod, so no policy applies, and a server that listens on localhost is reached.
func (f *Fleet) portForward(w http.ResponseWriter, r *http.Request, pod *corev1.Pod) error {
	if _, _, err := f.hostOf(pod); err != nil {
		return err
	}
	return streaming.PortForward(w, r, func(ctx context.Context, port uint16) (net.Conn, error) {
		host, _, err := f.hostOf(pod)
		if err != nil {
			return nil, err
		}
		return host.Dial(ctx, netip.AddrPortFrom(netip.AddrFrom4([4]byte{127, 0, 0, 1}), port))
	})
}

func (f *Fleet) hostOf(pod *corev1.Pod) (*network.Host, netip.Addr, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	s, _, err := f.find(pod, "")
	if err != nil {
		return nil, netip.Addr{}, err
	}
	if s.released || !s.mounted {
		return nil, netip.Addr{}, badRequest("pod %s is not running", pod.Name)
	}
	return s.host, s.address, nil
}

// controlPlane is where the API server's own connections come from.
func (f *Fleet) controlPlane() *network.Host { return f.network.Client("kube-system") }

// dialPod connects to a port of a Pod: by default the first that it declares, or else 80.
func (f *Fleet) dialPod(ctx context.Context, pod *corev1.Pod, port string) (net.Conn, error) {
	_, address, err := f.hostOf(pod)
	if err != nil {
		return nil, err
	}
	if i := slices.IndexFunc(pod.Spec.Containers, func(c corev1.Container) bool { return len(c.Ports) > 0 }); i >= 0 {
		port = cmp.Or(port, strconv.Itoa(int(pod.Spec.Containers[i].Ports[0].ContainerPort)))
	}
	number, err := strconv.ParseUint(cmp.Or(port, "80"), 10, 16)
	if err != nil {
		return nil, fmt.Errorf("%q is not the number of a port", port)
	}
	return f.controlPlane().Dial(ctx, netip.AddrPortFrom(address, uint16(number)))
}

// proxy passes a request on, without the caller's credentials. Its URL names the target as [SCHEME:]NAME[:PORT].
func proxy(w http.ResponseWriter, r *http.Request, path string, dial func(ctx context.Context, port string) (net.Conn, error)) (failure error) {
	info, _ := request.RequestInfoFrom(r.Context())
	scheme, name, port, _ := utilnet.SplitSchemeNamePort(info.Name)
	if strings.HasSuffix(r.URL.Path, "/") {
		path += "/"
	}
	server := httputil.ReverseProxy{
		Transport: transport(func(ctx context.Context) (net.Conn, error) { return dial(ctx, port) }),
		Rewrite: func(p *httputil.ProxyRequest) {
			p.Out.URL = &url.URL{Scheme: cmp.Or(scheme, "http"), Host: name, Path: path, RawQuery: r.URL.RawQuery}
			for header := range p.Out.Header {
				if header == "Authorization" || strings.HasPrefix(header, "Impersonate-") {
					p.Out.Header.Del(header)
				}
			}
		},
		ErrorLog: stdlog.New(io.Discard, "", 0),
		ErrorHandler: func(_ http.ResponseWriter, _ *http.Request, err error) {
			failure = apierrors.NewServiceUnavailable("error trying to reach service: " + err.Error())
		},
	}
	server.ServeHTTP(w, r)
	return failure
}
