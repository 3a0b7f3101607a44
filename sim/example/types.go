package main

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	clientgoscheme "k8s.io/client-go/kubernetes/scheme"
)

// Backup asks for one dump of a database.
type Backup struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitzero"`

	Spec struct {
		Database string `json:"database"`
	} `json:"spec"`
	Status struct {
		Job string `json:"job,omitempty"`
	} `json:"status,omitzero"`
}

// BackupList is what a list of Backups decodes into.
type BackupList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitzero"`

	Items []Backup `json:"items"`
}

func (b *Backup) DeepCopyObject() runtime.Object {
	copied := *b
	b.DeepCopyInto(&copied.ObjectMeta)
	return &copied
}

func (l *BackupList) DeepCopyObject() runtime.Object {
	copied := &BackupList{TypeMeta: l.TypeMeta, ListMeta: *l.DeepCopy()}
	for _, item := range l.Items {
		copied.Items = append(copied.Items, *item.DeepCopyObject().(*Backup))
	}
	return copied
}

func newScheme() *runtime.Scheme {
	scheme, version := runtime.NewScheme(), schema.GroupVersion{Group: "example.com", Version: "v1"}
	utilruntime.Must(clientgoscheme.AddToScheme(scheme))
	scheme.AddKnownTypes(version, &Backup{}, &BackupList{})
	metav1.AddToGroupVersion(scheme, version)
	return scheme
}
