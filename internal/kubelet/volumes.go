package kubelet

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	storagehelper "k8s.io/component-helpers/storage/volume"
	"k8s.io/utils/ptr"

	"github.com/minikubeapi/minikube-api/internal/kubelet/podconfig"
	"github.com/minikubeapi/minikube-api/internal/kubelet/userland/vfs"
	"github.com/minikubeapi/minikube-api/internal/loop"
)

// A volume is one of a Pod's, as the volume manager has set it up.
type volume struct {
	tree      *vfs.Volume
	directory string // within the tree, for a hostPath
	owned     bool   // it ends with the Pod
	projected map[string]vfs.File
	failure   string // the last that was reported
}

// disks hold the files of PersistentVolumes that outlive Pods and can be mounted on any machine.
type disks map[types.UID]*vfs.Volume

func (d disks) wipe(pv *corev1.PersistentVolume) {
	if tree := d[pv.UID]; tree != nil {
		tree.Release()
		delete(d, pv.UID)
	}
}

// setUpVolumes is the volume manager. It sets up the volumes that containers use, and brings the projected ones up
// to date. No container starts until all have been set up once. If a source goes later, its files stay.
func (s *sandbox) setUpVolumes() {
	complete := true
	var in *podconfig.Inputs
	for i := range s.pod.Spec.Volumes {
		spec := &s.pod.Spec.Volumes[i]
		if !s.uses(spec.Name) {
			continue
		}
		if in == nil {
			in = s.inputs()
		}
		if s.volumes[spec.Name] == nil {
			s.volumes[spec.Name] = &volume{}
		}
		v, failure := s.volumes[spec.Name], ""
		if err := s.setUpVolume(v, spec, in); err != nil {
			failure = fmt.Sprintf("MountVolume.SetUp failed for volume %q : %v", spec.Name, err)
		}
		if failure != "" && failure != v.failure {
			s.warn("FailedMount", "%s", failure)
		}
		v.failure, complete = failure, complete && v.tree != nil
	}
	s.mounted = s.mounted || complete
}

func (s *sandbox) uses(volume string) bool {
	return slices.ContainsFunc(s.containers, func(c *container) bool {
		return slices.ContainsFunc(c.spec.VolumeMounts, func(m corev1.VolumeMount) bool { return m.Name == volume }) ||
			slices.ContainsFunc(c.spec.VolumeDevices, func(d corev1.VolumeDevice) bool { return d.Name == volume })
	})
}

func (s *sandbox) setUpVolume(v *volume, spec *corev1.Volume, in *podconfig.Inputs) error {
	switch _, _, projected := podconfig.Projections(spec); {
	case projected:
		return s.project(v, spec, in)
	case v.tree != nil:
	case spec.PersistentVolumeClaim != nil:
		pv, err := s.boundVolume(spec.PersistentVolumeClaim.ClaimName)
		if err == nil {
			s.attach(v, pv)
		} else if !s.skipsChecks() {
			return err
		}
	case spec.HostPath != nil:
		s.useHostPath(v, spec.HostPath)
	case spec.EmptyDir == nil && spec.Ephemeral == nil && s.fleet.config.Realistic:
		s.warn(notSimulated, "The kind of the volume %s is not simulated: it is an empty directory", spec.Name)
	}
	if v.tree == nil {
		v.tree, v.owned = s.newTree(), true
	}
	return nil
}

// attach finds the files of a PersistentVolume. One that was made by hand for a path of a node has only what was
// written on this one. Any other stands for storage on a network.
func (s *sandbox) attach(v *volume, pv *corev1.PersistentVolume) {
	switch byHand := !metav1.HasAnnotation(pv.ObjectMeta, storagehelper.AnnDynamicallyProvisioned); {
	case byHand && pv.Spec.HostPath != nil:
		s.useHostPath(v, pv.Spec.HostPath)
	case s.fleet.disks[pv.UID] != nil:
		v.tree = s.fleet.disks[pv.UID]
	default:
		v.tree = s.newTree()
		s.fleet.disks[pv.UID] = v.tree
	}
}

// useHostPath takes a path that is missing to be what its type says, since a real node may well have it.
func (s *sandbox) useHostPath(v *volume, source *corev1.HostPathVolumeSource) {
	v.tree, v.directory = s.machine.files(), source.Path
	switch ptr.Deref(source.Type, corev1.HostPathUnset) {
	case corev1.HostPathUnset, corev1.HostPathDirectory, corev1.HostPathDirectoryOrCreate:
	default:
		if _, err := v.tree.ReadFile(source.Path); errors.Is(err, vfs.ErrNotExist) {
			v.tree.Add(map[string]vfs.File{source.Path: {Mode: 0o644}}, s.clock)
		}
	}
}

func (s *sandbox) project(v *volume, spec *corev1.Volume, in *podconfig.Inputs) error {
	files, err := in.Files(spec)
	if err != nil {
		return err
	}
	same := func(a, b vfs.File) bool { return a.Mode == b.Mode && bytes.Equal(a.Data, b.Data) }
	if v.tree == nil {
		v.tree, v.owned = s.newTree(), true
	} else if maps.EqualFunc(files, v.projected, same) {
		return nil
	}
	v.projected = files
	v.tree.Project(files, s.clock)
	return nil
}

func (s *sandbox) newTree() *vfs.Volume {
	if group := podconfig.FSGroup(s.pod); group != nil {
		return vfs.NewVolume(fs.ModePerm|fs.ModeSetgid, *group)
	}
	return vfs.NewVolume(fs.ModePerm, 0)
}

func (s *sandbox) boundVolume(claimName string) (*corev1.PersistentVolume, error) {
	claim, exists := s.fleet.claims.Get(loop.Key{Namespace: s.pod.Namespace, Name: claimName})
	switch {
	case !exists:
		return nil, fmt.Errorf("persistentvolumeclaim %q not found", claimName)
	case claim.Status.Phase != corev1.ClaimBound:
		return nil, fmt.Errorf("persistentvolumeclaim %q is not bound", claimName)
	}
	pv, exists := s.fleet.volumes.Get(loop.Key{Name: claim.Spec.VolumeName})
	if !exists {
		return nil, fmt.Errorf("persistentvolume %q not found", claim.Spec.VolumeName)
	}
	return pv, nil
}

// mounts says where a container sees the Pod's volumes.
func (s *sandbox) mounts(c *corev1.Container, env podconfig.Env) (mounts []vfs.Mount, err error) {
	for _, m := range c.VolumeMounts {
		v := s.volumes[m.Name]
		if v == nil || v.tree == nil {
			return nil, fmt.Errorf("cannot find volume %q to mount into container %q", m.Name, c.Name)
		}
		subPath := cmp.Or(m.SubPath, env.Expand(m.SubPathExpr))
		if m.SubPathExpr != "" && strings.Contains(subPath, "$(") {
			return nil, fmt.Errorf("missing value for a variable in the subPathExpr %q", m.SubPathExpr)
		}
		if path.IsAbs(subPath) || slices.Contains(strings.Split(subPath, "/"), "..") {
			return nil, errors.New("a subPath must be relative, and must not contain '..'")
		}
		mounts = append(mounts, vfs.Mount{
			Path: path.Join("/", m.MountPath), Volume: v.tree, SubPath: strings.TrimPrefix(path.Join(v.directory, subPath), "/"),
			ReadOnly: m.ReadOnly || v.projected != nil || s.claimedReadOnly(m.Name),
		})
	}
	return mounts, nil
}

func (s *sandbox) claimedReadOnly(volume string) bool {
	return slices.ContainsFunc(s.pod.Spec.Volumes, func(v corev1.Volume) bool {
		return v.Name == volume && v.PersistentVolumeClaim != nil && v.PersistentVolumeClaim.ReadOnly
	})
}
