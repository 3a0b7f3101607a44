package kinds

import (
	"cmp"
	"encoding/json"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"
)

// Annotations are free text, but for a few that did the job of a field before there was one.

const (
	appArmorPrefix = corev1.DeprecatedAppArmorBetaContainerAnnotationKeyPrefix
	seccompPrefix  = corev1.SeccompContainerAnnotationKeyPrefix
)

func validatePodAnnotations(at place, annotations map[string]string, spec *corev1.PodSpec) {
	for key, value := range annotations {
		switch {
		case key == corev1.MirrorPodAnnotationKey && spec.NodeName == "":
			at.key(key).invalid(value, "needs spec.nodeName")
		case key == corev1.TolerationsAnnotationKey && value != "":
			var tolerations []corev1.Toleration
			if err := json.Unmarshal([]byte(value), &tolerations); err != nil {
				at.invalid(key, err.Error())
			} else {
				validateTolerations(at.child(key), tolerations)
			}
		case key == corev1.PodDeletionCost:
			if _, err := strconv.ParseInt(value, 10, 32); err != nil || value != "0" && strings.ContainsAny(value[:1], "+0") {
				at.key(key).invalid(value, "must be a 32-bit integer, with no plus sign or leading zero")
			}
		case key == corev1.SeccompPodAnnotationKey || strings.HasPrefix(key, seccompPrefix):
			if p := seccompNamed(value); p.sort == "" {
				at.child(key).invalid(value, profileNames)
			} else {
				at.child(key).is(ptr.Deref(p.file, ""), innerPath)
			}
		case strings.HasPrefix(key, appArmorPrefix):
			if name := strings.TrimPrefix(key, appArmorPrefix); !hasContainer(spec, name) {
				at.key(key).invalid(name, "container not found")
			}
			if value != "" && profileNamed(value).sort == "" {
				at.key(key).invalid(value, profileNames)
			}
		}
	}
}

// validateAnnotationUpdate protects the annotations that a kubelet has already acted on.
func validateAnnotationUpdate(at place, annotations, old map[string]string) {
	for _, side := range []map[string]string{annotations, old} {
		for key := range side {
			value, has := annotations[key]
			was, had := old[key]
			if (has != had || value != was) && (key == corev1.MirrorPodAnnotationKey || strings.HasPrefix(key, appArmorPrefix)) {
				at.key(key).forbidden("may not be added, changed or removed")
			}
		}
	}
}

// profile is a seccomp or an AppArmor profile, which are chosen alike. The zero value is none.
type profile struct {
	sort string
	file *string
}

const profileNames = "must be runtime/default, unconfined or localhost/FILE"

// profileNamed reads an annotation's value.
func profileNamed(name string) profile {
	if file, found := strings.CutPrefix(name, "localhost/"); found {
		return profile{"Localhost", &file}
	}
	return profile{sort: map[string]string{"runtime/default": "RuntimeDefault", "unconfined": "Unconfined"}[name]}
}

func seccompNamed(name string) profile {
	if name == corev1.DeprecatedSeccompProfileDockerDefault {
		name = corev1.SeccompProfileRuntimeDefault
	}
	return profileNamed(name)
}

// validateProfilesAgree refuses a Pod whose annotations and fields choose different profiles.
func validateProfilesAgree(at place, annotations map[string]string, spec *corev1.PodSpec) {
	if len(annotations) == 0 {
		return
	}
	seccomp := func(at place, key string, field *corev1.SeccompProfile) {
		if name, found := annotations[key]; found && field != nil {
			at.child("securityContext", "seccompProfile").agrees(profile{string(field.Type), field.LocalhostProfile}, seccompNamed(name))
		}
	}
	seccomp(at, corev1.SeccompPodAnnotationKey, spec.SecurityContext.SeccompProfile)
	for at, c := range eachContainer(at, spec) {
		context := orEmpty(c.SecurityContext)
		seccomp(at, seccompPrefix+c.Name, context.SeccompProfile)
		field := cmp.Or(context.AppArmorProfile, spec.SecurityContext.AppArmorProfile)
		if name, found := annotations[appArmorPrefix+c.Name]; found && field != nil && !isWindows(spec) {
			at.child("securityContext", "appArmorProfile").agrees(profile{string(field.Type), field.LocalhostProfile}, profileNamed(name))
		}
	}
}

func (p place) agrees(field, annotation profile) {
	const why = "must say the same as the annotation"
	switch field.sort {
	case "Localhost", "RuntimeDefault", "Unconfined":
		p.child("type").forbiddenIf(field.sort != annotation.sort, why)
		p.child("localhostProfile").forbiddenIf(field.sort == annotation.sort && annotation.file != nil && !same(field.file, annotation.file), why)
	}
}

// adoptAppArmorAnnotations gives each container of a new Pod the field that its annotation stands for.
func adoptAppArmorAnnotations(at place, pod *corev1.Pod) {
	for _, c := range eachContainer(at, &pod.Spec) {
		name, found := pod.Annotations[appArmorPrefix+c.Name]
		if !found || isWindows(&pod.Spec) || orEmpty(c.SecurityContext).AppArmorProfile != nil {
			continue
		}
		named, trial := profileNamed(name), newPlace()
		field := &corev1.AppArmorProfile{Type: corev1.AppArmorProfileType(named.sort), LocalhostProfile: named.file}
		if validateAppArmor(trial, field); named.sort != "" && trial.faults() == 0 {
			if same(field, pod.Spec.SecurityContext.AppArmorProfile) {
				continue
			}
			fillNil(&c.SecurityContext, corev1.SecurityContext{}).AppArmorProfile = field
		}
		at.child("metadata", "annotations").key(appArmorPrefix + c.Name).warn(appArmorAdvice)
	}
}

const appArmorAdvice = `deprecated since v1.30; use the "appArmorProfile" field instead`
