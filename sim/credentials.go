package sim

import (
	"context"
	"fmt"
	"slices"

	authenticationv1 "k8s.io/api/authentication/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
)

const (
	adminUser   = "admin"
	contextName = "minikube-api"
	noRateLimit = -1
)

// RESTConfig returns a new config for the user admin, who is in system:masters and may do anything. Its clients
// are not rate limited.
func (c *Cluster) RESTConfig() *rest.Config {
	return &rest.Config{
		Host: c.url, BearerToken: c.adminToken, QPS: noRateLimit,
		TLSClientConfig: rest.TLSClientConfig{CAData: slices.Clone(c.authority.PEM)},
	}
}

// UserConfig returns a config with a client certificate for a user, who may do what RBAC allows. In the group
// system:masters they may do anything, and the name only tells their requests apart in a [Match].
func (c *Cluster) UserConfig(user string, groups ...string) (*rest.Config, error) {
	credentials, err := c.authority.Client(user, groups...)
	if err != nil {
		return nil, fmt.Errorf("a certificate for %q: %w", user, err)
	}
	config := c.RESTConfig()
	config.BearerToken, config.CertData, config.KeyData = "", credentials.Certificate, credentials.Key
	return config, nil
}

// ServiceAccountConfig returns a config with a token for a service account, which it creates if there is none.
func (c *Cluster) ServiceAccountConfig(ctx context.Context, namespace, name string) (*rest.Config, error) {
	client, err := corev1client.NewForConfig(c.localConfig(adminUser))
	if err != nil {
		return nil, err
	}
	accounts := client.ServiceAccounts(namespace)
	_, err = accounts.Create(ctx, &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Name: name}}, metav1.CreateOptions{})
	if err != nil && !apierrors.IsAlreadyExists(err) {
		return nil, err
	}
	request, err := accounts.CreateToken(ctx, name, &authenticationv1.TokenRequest{}, metav1.CreateOptions{})
	if err != nil {
		return nil, err
	}
	config := c.RESTConfig()
	config.BearerToken = request.Status.Token
	return config, nil
}

// Kubeconfig returns the administrator's kubeconfig file, for kubectl and helm. Besides the current context it
// has one for each API server, under that server's name.
func (c *Cluster) Kubeconfig() ([]byte, error) {
	file := clientcmdapi.NewConfig()
	file.CurrentContext = contextName
	file.AuthInfos[adminUser] = &clientcmdapi.AuthInfo{Token: c.adminToken}
	for _, server := range append(c.APIServers(), APIServer{Name: contextName, URL: c.url}) {
		file.Clusters[server.Name] = &clientcmdapi.Cluster{Server: server.URL, CertificateAuthorityData: c.authority.PEM}
		file.Contexts[server.Name] = &clientcmdapi.Context{Cluster: server.Name, AuthInfo: adminUser}
	}
	return clientcmd.Write(*file)
}

// localConfig is for the cluster's own clients. They skip TLS, and take their identities by impersonation.
func (c *Cluster) localConfig(user string, groups ...string) *rest.Config {
	config := &rest.Config{
		Host: c.url, Transport: localTransport{&c.front}, BearerToken: c.adminToken, QPS: noRateLimit,
		WarningHandlerWithContext: rest.NoWarnings{},
	}
	if user != adminUser {
		config.Impersonate = rest.ImpersonationConfig{UserName: user, Groups: groups}
	}
	return config
}
