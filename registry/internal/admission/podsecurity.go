package admission

import (
	"context"
	"sync"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apiserver/pkg/warning"
	podsecurity "k8s.io/pod-security-admission/admission"
	config "k8s.io/pod-security-admission/admission/api"
	"k8s.io/pod-security-admission/api"
	"k8s.io/pod-security-admission/metrics"
	"k8s.io/pod-security-admission/policy"

	"github.com/minikubeapi/minikube-api/internal/kubeversion"
	"github.com/minikubeapi/minikube-api/registry/internal/decoded"
	"github.com/minikubeapi/minikube-api/registry/internal/store"
)

// podSecurity holds Pods to the standard that their namespace's pod-security.kubernetes.io labels name.
// For a workload it only warns, since it is the Pods that will be refused. The checks are Kubernetes' own library.
func podSecurity(c Config) plugin {
	judge := sync.OnceValues(func() (*podsecurity.Admission, error) { return newPodSecurity(c.Store) })
	return func(ctx context.Context, r *Request) error {
		_, isNamespace := r.Object.(*corev1.Namespace)
		if r.Object == nil || !isNamespace && !(podsecurity.DefaultPodSpecExtractor{}).HasPodSpec(r.Kind.GroupResource()) {
			return nil
		}
		admission, err := judge()
		if err != nil {
			return err
		}
		response := admission.Validate(ctx, &api.AttributesRecord{
			Operation: r.Operation, Kind: r.Kind.GVK, Resource: r.Kind.GVR(), Subresource: r.Subresource,
			Namespace: r.Namespace, Name: r.Object.GetName(), Object: r.Object, OldObject: r.Old,
		})
		for _, text := range response.Warnings {
			warning.AddWarning(ctx, "", text)
		}
		if !response.Allowed {
			return &apierrors.StatusError{ErrStatus: *response.Result}
		}
		return nil
	}
}

func newPodSecurity(st *store.Store) (*podsecurity.Admission, error) {
	evaluator, err := policy.NewEvaluator(policy.DefaultChecks(), new(api.MajorMinorVersion(kubeversion.Major, kubeversion.Minor)))
	if err != nil {
		return nil, err
	}
	const anything = string(api.LevelPrivileged)
	host := podSecurityHost{decoded.NewSet[*corev1.Namespace](st), decoded.NewSet[*corev1.Pod](st)}
	admission := &podsecurity.Admission{
		Evaluator: evaluator, NamespaceGetter: host, PodLister: host, Metrics: host,
		Configuration: &config.PodSecurityConfiguration{Defaults: config.PodSecurityDefaults{
			Enforce: anything, EnforceVersion: api.VersionLatest,
			Audit: anything, AuditVersion: api.VersionLatest,
			Warn: anything, WarnVersion: api.VersionLatest,
		}},
	}
	return admission, admission.CompleteConfiguration()
}

// podSecurityHost is what the library asks of a server. It keeps no metrics.
type podSecurityHost struct {
	namespaces decoded.Set[*corev1.Namespace]
	pods       decoded.Set[*corev1.Pod]
}

func (h podSecurityHost) GetNamespace(ctx context.Context, name string) (*corev1.Namespace, error) {
	return h.namespaces.Find(ctx, "", name)
}

func (h podSecurityHost) ListPods(_ context.Context, namespace string) ([]*corev1.Pod, error) {
	return h.pods.List(namespace), nil
}

func (podSecurityHost) RecordEvaluation(metrics.Decision, api.LevelVersion, metrics.Mode, api.Attributes) {
}
func (podSecurityHost) RecordExemption(api.Attributes)   {}
func (podSecurityHost) RecordError(bool, api.Attributes) {}
