package network

import (
	"errors"
	"net/netip"
	"path"
	"slices"
	"strings"

	"github.com/minikubeapi/minikube-api/internal/kubelet/userland"
)

// One host stands in for the sites that tutorials fetch, so that a download or an egress rule has something to reach.
// Its address is among those that are set aside for documentation.
var (
	internetAddress = netip.MustParseAddr("203.0.113.1")
	publicSites     = []string{"example.com", "example.org", "google.com", "info.cern.ch", "kubernetes.io", "neverssl.com"}
)

func (n *Network) addInternet() {
	n.internet = &Host{network: n, address: internetAddress}
	n.hosts[internetAddress] = n.internet
	n.internet.Open("", "a stand-in").Answer(AnyPort, func(string) string {
		return "answered by a stand-in for this site (simulated: nothing leaves the cluster)"
	})
}

// publicRecords stands in for the world's DNS, where only those sites and the hosts of Ingresses are known.
func (n *Network) publicRecords(name string) []userland.Record {
	address := internetAddress
	switch {
	case strings.HasSuffix(name, "."+Domain):
		return nil
	case n.servesHost(name):
		address = Gateway
	case !slices.Contains(publicSites, strings.TrimPrefix(name, "www.")):
		return nil
	}
	return []userland.Record{{Name: name, Kind: "A", Value: address.String()}}
}

// errNoRecords does not claim that a name is unknown if the world's DNS may well have it.
func errNoRecords(name string) error {
	if !slices.Contains([]string{".com", ".org", ".net", ".io", ".edu", ".gov"}, path.Ext(name)) {
		return userland.ErrNoSuchName
	}
	outside := unsupported("%s, which is outside the cluster,", name)
	return failure{errors.Join(userland.ErrNoSuchName, outside), outside.Error()}
}
