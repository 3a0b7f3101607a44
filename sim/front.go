package sim

import (
	"cmp"
	"context"
	"crypto/tls"
	"fmt"
	"net"
	"net/http"
	"os"
	"strconv"
	"sync"
	"syscall"

	"github.com/minikubeapi/minikube-api/internal/serving"
)

// front is how clients reach the API. Each server has an address of its own. The cluster's address leads to the
// first server that lives, as a virtual IP would, so a client stays with one server until it dies.
type front struct {
	url        string
	tls        *tls.Config
	apiServers []*apiServer // fixed once the cluster has started
	changing   sync.Mutex   // orders their starts, kills and freezes
}

func (c *Cluster) startAPIServers(ctx context.Context) (err error) {
	host, port, err := net.SplitHostPort(cmp.Or(c.config.Listen, ":0"))
	if err != nil {
		return fmt.Errorf("the address to listen on: %w", err)
	}
	host = cmp.Or(host, loopback)
	if c.tls, err = c.serverTLS(host); err != nil {
		return err
	}
	for i := range cmp.Or(c.config.APIServers, 1) {
		server := &apiServer{name: "apiserver-" + strconv.Itoa(i+1)}
		if server.url, err = c.listen(loopback, "0", server.instance.Load); err != nil {
			return err
		}
		if err := c.startInstance(ctx, server); err != nil {
			return err
		}
		c.apiServers = append(c.apiServers, server)
	}
	c.url, err = c.listen(host, port, c.firstAlive)
	return err
}

const loopback = "127.0.0.1"

// listen holds an address for as long as the cluster runs, and returns its URL.
func (c *Cluster) listen(host, port string, route func() *instance) (string, error) {
	listener, err := net.Listen("tcp", net.JoinHostPort(host, port))
	if err != nil {
		return "", err
	}
	c.servers.run(func(ctx context.Context) error {
		serving.Forward(ctx, listener, func() *serving.Listener {
			if running := route(); running != nil {
				return running.listener
			}
			return nil
		})
		return nil
	})
	if net.ParseIP(host).IsUnspecified() {
		host = loopback
	}
	return "https://" + net.JoinHostPort(host, strconv.Itoa(listener.Addr().(*net.TCPAddr).Port)), nil
}

// serverTLS makes a certificate for a host, which for 0.0.0.0 means every name and address of this machine.
func (c *Cluster) serverTLS(host string) (*tls.Config, error) {
	hosts := []string{host}
	if net.ParseIP(host).IsUnspecified() {
		if name, err := os.Hostname(); err == nil {
			hosts = append(hosts, name)
		}
		addresses, _ := net.InterfaceAddrs()
		for _, address := range addresses {
			if network, ok := address.(*net.IPNet); ok {
				hosts = append(hosts, network.IP.String())
			}
		}
	}
	credentials, err := c.authority.Server(hosts...)
	if err != nil {
		return nil, fmt.Errorf("a certificate for %s: %w", host, err)
	}
	pair, err := credentials.Pair()
	return serving.TLS(pair), err
}

func (f *front) firstAlive() *instance {
	for _, server := range f.apiServers {
		if running := server.instance.Load(); running != nil {
			return running
		}
	}
	return nil
}

// localTransport is the cluster's address for clients in this process.
type localTransport struct{ front *front }

// CloseIdleConnections has none to close. Without it client-go would log a warning.
func (localTransport) CloseIdleConnections() {}

func (s localTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	if running := s.front.firstAlive(); running != nil {
		return running.local.RoundTrip(request)
	}
	if request.Body != nil {
		_ = request.Body.Close()
	}
	return nil, fmt.Errorf("no API server is running: %w", syscall.ECONNREFUSED)
}
