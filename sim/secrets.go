package sim

import (
	"context"
	"crypto"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	clientv3 "go.etcd.io/etcd/client/v3"
	"k8s.io/client-go/util/keyutil"

	"github.com/minikubeapi/minikube-api/internal/serving"
)

const (
	secretsKey  = "/minikube-api/secrets"
	etcdTimeout = 5 * time.Second
)

// secrets are what a cluster's API servers must agree on, for each to accept the credentials that another issued.
type secrets struct {
	authority  *serving.Authority
	accountKey crypto.Signer // signs the tokens of service accounts
	adminToken string
}

// storedSecrets is their form in etcd.
type storedSecrets struct {
	RootCertificate   []byte `json:"rootCertificate"`
	RootKey           []byte `json:"rootKey"`
	ServiceAccountKey []byte `json:"serviceAccountKey"`
	AdminToken        string `json:"adminToken"`
}

// loadSecrets makes new ones, unless the etcd outlives this process and already has some.
func (c *Cluster) loadSecrets(ctx context.Context) error {
	root := serving.NewRoot()
	stored := storedSecrets{root.Certificate, root.Key, serving.EncodeKey(serving.NewKey()), rand.Text()}
	if c.config.DataDir != "" || c.members == nil {
		if err := c.agreeOn(ctx, &stored); err != nil {
			return fmt.Errorf("reading %s from etcd at %s: %w", secretsKey, strings.Join(c.EtcdEndpoints(), ","), err)
		}
	}
	authority, rootErr := serving.LoadAuthority(serving.Credentials{Certificate: stored.RootCertificate, Key: stored.RootKey})
	key, keyErr := keyutil.ParsePrivateKeyPEM(stored.ServiceAccountKey)
	if err := errors.Join(rootErr, keyErr); err != nil {
		return fmt.Errorf("%s in etcd is damaged: %w", secretsKey, err)
	}
	c.secrets = secrets{authority, key.(crypto.Signer), stored.AdminToken}
	return nil
}

// agreeOn stores the secrets, or replaces them by those of whoever came first.
func (c *Cluster) agreeOn(ctx context.Context, stored *storedSecrets) error {
	ctx, cancel := context.WithTimeout(ctx, etcdTimeout)
	defer cancel()
	ours, err := json.Marshal(stored)
	if err != nil {
		return err
	}
	for {
		// The read is apart from the write because an etcd that is full refuses any transaction that might write.
		found, err := c.etcd.Get(ctx, secretsKey)
		if err != nil {
			return err
		}
		if len(found.Kvs) > 0 {
			return json.Unmarshal(found.Kvs[0].Value, stored)
		}
		absent := clientv3.Compare(clientv3.CreateRevision(secretsKey), "=", 0)
		if _, err := c.etcd.Txn(ctx).If(absent).Then(clientv3.OpPut(secretsKey, string(ours))).Commit(); err != nil {
			return err
		}
	}
}
