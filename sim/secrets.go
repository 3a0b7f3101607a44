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

	"go.etcd.io/etcd/api/v3/v3rpc/rpctypes"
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

// loadSecrets makes new ones, unless etcd already has some. They are kept there, so every snapshot has them too.
func (c *Cluster) loadSecrets(ctx context.Context) error {
	root := serving.NewRoot()
	stored := storedSecrets{root.Certificate, root.Key, serving.EncodeKey(serving.NewKey()), rand.Text()}
	err := c.agreeOn(ctx, &stored)
	// On a busy machine the first leader may not last, and to agree twice does no harm.
	for c.members != nil && (errors.Is(err, rpctypes.ErrNoLeader) || errors.Is(err, rpctypes.ErrLeaderChanged)) {
		if err = c.awaitLeader(ctx); err == nil {
			err = c.agreeOn(ctx, &stored)
		}
	}
	if err != nil {
		return fmt.Errorf("keeping %s in etcd at %s: %w", secretsKey, strings.Join(c.EtcdEndpoints(), ","), err)
	}
	authority, rootErr := serving.LoadAuthority(serving.Credentials{Certificate: stored.RootCertificate, Key: stored.RootKey})
	key, keyErr := keyutil.ParsePrivateKeyPEM(stored.ServiceAccountKey)
	if err := errors.Join(rootErr, keyErr); err != nil {
		return fmt.Errorf("%s in etcd is damaged: %w", secretsKey, err)
	}
	c.secrets = secrets{authority, key.(crypto.Signer), stored.AdminToken}
	return nil
}

func (c *Cluster) awaitLeader(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, etcdTimeout+2*c.config.ElectionTimeout)
	defer cancel()
	_, err := c.members.AwaitLeader(ctx)
	return err
}

// agreeOn stores the secrets, or replaces them by those of whoever came first.
func (c *Cluster) agreeOn(ctx context.Context, stored *storedSecrets) error {
	ctx, cancel := context.WithTimeout(ctx, etcdTimeout)
	defer cancel()
	ours, err := json.Marshal(stored)
	if err != nil {
		return err
	}
	if c.startsEmpty() {
		// One write is all that the start waits for.
		_, err := c.etcd.Txn(ctx).Then(clientv3.OpPut(secretsKey, string(ours))).Commit()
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
