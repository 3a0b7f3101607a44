package admission

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apiserver/pkg/storage/names"

	"github.com/minikubeapi/minikube-api/registry/internal/decoded"
	"github.com/minikubeapi/minikube-api/registry/internal/kinds"
	"github.com/minikubeapi/minikube-api/registry/internal/store"
)

const (
	defaultAccount    = "default"
	tokenVolumePrefix = "kube-api-access-"
	tokenFolder       = "/var/run/secrets/kubernetes.io/serviceaccount"
	// accountWait is how long a Pod in a new namespace waits for the controller to make the default account.
	accountWait = 1500 * time.Millisecond
)

// assignServiceAccount gives a Pod an identity, and its containers the three files with which clients find and
// reach the API from inside a cluster.
func assignServiceAccount(c Config) plugin {
	return func(ctx context.Context, r *Request) error {
		pod, is := created[*corev1.Pod](r)
		if !is || isMirror(pod) {
			return nil
		}
		pod.Spec.ServiceAccountName = cmp.Or(pod.Spec.ServiceAccountName, defaultAccount)
		account, err := accountOf(ctx, c.Store, r, pod)
		if err != nil {
			return err
		}
		if *cmp.Or(pod.Spec.AutomountServiceAccountToken, account.AutomountServiceAccountToken, new(true)) {
			mountToken(&pod.Spec)
		}
		if len(pod.Spec.ImagePullSecrets) == 0 {
			pod.Spec.ImagePullSecrets = slices.Clone(account.ImagePullSecrets)
		}
		return nil
	}
}

// isMirror reports whether the Pod only shows one that a kubelet runs from a file, and so can use no API object.
func isMirror(pod *corev1.Pod) bool {
	_, mirror := pod.Annotations[corev1.MirrorPodAnnotationKey]
	return mirror
}

func accountOf(ctx context.Context, st *store.Store, r *Request, pod *corev1.Pod) (*corev1.ServiceAccount, error) {
	name, patience := pod.Spec.ServiceAccountName, time.After(accountWait)
	for {
		changed := st.Changed(kinds.For[*corev1.ServiceAccount]().Prefix)
		account, err := decoded.NewSet[*corev1.ServiceAccount](st).Find(ctx, r.Namespace, name)
		if !apierrors.IsNotFound(err) {
			return account, err
		}
		if name == defaultAccount {
			select {
			case <-changed:
				continue
			case <-patience:
			case <-ctx.Done():
			}
		}
		return nil, r.forbidden("error looking up service account %s/%s: serviceaccount %[2]q not found", r.Namespace, name)
	}
}

// mountToken leaves alone a container that has mounted something else in the token's place.
func mountToken(spec *corev1.PodSpec) {
	name := names.SimpleNameGenerator.GenerateName(tokenVolumePrefix)
	existing := slices.IndexFunc(spec.Volumes, func(v corev1.Volume) bool { return strings.HasPrefix(v.Name, tokenVolumePrefix) })
	if existing >= 0 {
		name = spec.Volumes[existing].Name
	}
	mounted := false
	for _, container := range containersOf(spec) {
		if !slices.ContainsFunc(container.VolumeMounts, func(m corev1.VolumeMount) bool { return m.MountPath == tokenFolder }) {
			container.VolumeMounts = append(container.VolumeMounts, corev1.VolumeMount{Name: name, ReadOnly: true, MountPath: tokenFolder})
			mounted = true
		}
	}
	if mounted && existing < 0 {
		spec.Volumes = append(spec.Volumes, corev1.Volume{Name: name, VolumeSource: corev1.VolumeSource{Projected: tokenFiles()}})
	}
}

func tokenFiles() *corev1.ProjectedVolumeSource {
	return &corev1.ProjectedVolumeSource{DefaultMode: new(corev1.ProjectedVolumeSourceDefaultMode), Sources: []corev1.VolumeProjection{
		{ServiceAccountToken: &corev1.ServiceAccountTokenProjection{Path: corev1.ServiceAccountTokenKey, ExpirationSeconds: new(int64(3607))}},
		{ConfigMap: &corev1.ConfigMapProjection{
			LocalObjectReference: corev1.LocalObjectReference{Name: "kube-root-ca.crt"},
			Items:                []corev1.KeyToPath{{Key: corev1.ServiceAccountRootCAKey, Path: corev1.ServiceAccountRootCAKey}},
		}},
		{DownwardAPI: &corev1.DownwardAPIProjection{Items: []corev1.DownwardAPIVolumeFile{{
			Path: corev1.ServiceAccountNamespaceKey, FieldRef: &corev1.ObjectFieldSelector{APIVersion: "v1", FieldPath: "metadata.namespace"},
		}}}},
	}}
}

// checkServiceAccount looks again, since a webhook may have named another account.
func checkServiceAccount(c Config) plugin {
	return func(ctx context.Context, r *Request) error {
		pod, isNew := created[*corev1.Pod](r)
		switch {
		case pod == nil || !isNew && (r.Subresource != "ephemeralcontainers" || pod.Spec.ServiceAccountName == ""):
			return nil
		case isMirror(pod) && (pod.Spec.ServiceAccountName != "" || len(secretsOf(&pod.Spec))+len(pod.Spec.ImagePullSecrets) > 0):
			return r.forbidden("a mirror pod may not reference service accounts or secrets")
		case isMirror(pod):
			return nil
		case pod.Spec.ServiceAccountName == "":
			return r.forbidden("no service account specified for pod %s/%s", r.Namespace, pod.Name)
		}
		account, err := accountOf(ctx, c.Store, r, pod)
		if err != nil {
			return err
		}
		return limitSecrets(r, &pod.Spec, account)
	}
}

// limitSecrets keeps a Pod to the Secrets that its account lists, if the account asks for that.
func limitSecrets(r *Request, spec *corev1.PodSpec, account *corev1.ServiceAccount) error {
	if enforced, _ := strconv.ParseBool(account.Annotations["kubernetes.io/enforce-mountable-secrets"]); !enforced {
		return nil
	}
	const refusal = "secret %q is not allowed because service account %s does not reference that secret"
	for _, name := range secretsOf(spec) {
		if !slices.ContainsFunc(account.Secrets, func(s corev1.ObjectReference) bool { return s.Name == name }) {
			return r.forbidden(refusal, name, account.Name)
		}
	}
	for _, secret := range spec.ImagePullSecrets {
		if !slices.Contains(account.ImagePullSecrets, secret) {
			return r.forbidden(refusal, secret.Name, account.Name)
		}
	}
	return nil
}

// secretsOf names the Secrets that a Pod mounts, or reads variables from.
func secretsOf(spec *corev1.PodSpec) (secrets []string) {
	for _, volume := range spec.Volumes {
		if volume.Secret != nil {
			secrets = append(secrets, volume.Secret.SecretName)
		}
	}
	for _, container := range containersOf(spec) {
		for _, variable := range container.Env {
			if from := variable.ValueFrom; from != nil && from.SecretKeyRef != nil {
				secrets = append(secrets, from.SecretKeyRef.Name)
			}
		}
		for _, from := range container.EnvFrom {
			if from.SecretRef != nil {
				secrets = append(secrets, from.SecretRef.Name)
			}
		}
	}
	return secrets
}

// containersOf points to a Pod's containers of all three sorts.
func containersOf(spec *corev1.PodSpec) (all []*corev1.Container) {
	for _, containers := range [][]corev1.Container{spec.InitContainers, spec.Containers} {
		for i := range containers {
			all = append(all, &containers[i])
		}
	}
	for i := range spec.EphemeralContainers {
		all = append(all, (*corev1.Container)(&spec.EphemeralContainers[i].EphemeralContainerCommon))
	}
	return all
}
