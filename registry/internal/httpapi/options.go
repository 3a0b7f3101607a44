package httpapi

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"mime"
	"net/http"
	"slices"
	"strings"
	"unicode"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/internalversion"
	metascheme "k8s.io/apimachinery/pkg/apis/meta/internalversion/scheme"
	listvalidation "k8s.io/apimachinery/pkg/apis/meta/internalversion/validation"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	metavalidation "k8s.io/apimachinery/pkg/apis/meta/v1/validation"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"sigs.k8s.io/yaml"

	"github.com/minikubeapi/minikube-api/registry/internal/respond"
	"github.com/minikubeapi/minikube-api/registry/internal/verbs"
)

func decodeQuery(r *http.Request, options runtime.Object) error {
	if r.URL.RawQuery == "" {
		return nil
	}
	if err := metascheme.ParameterCodec.DecodeParameters(r.URL.Query(), metav1.SchemeGroupVersion, options); err != nil {
		return apierrors.NewBadRequest(err.Error())
	}
	return nil
}

// checkOptions also gives the options their kind, which a webhook is told.
func checkOptions(options runtime.Object, kind string, errs field.ErrorList) error {
	gvk := metav1.SchemeGroupVersion.WithKind(kind)
	options.GetObjectKind().SetGroupVersionKind(gvk)
	if len(errs) > 0 {
		return apierrors.NewInvalid(gvk.GroupKind(), "", errs)
	}
	return nil
}

func listOptions(r *http.Request) (*internalversion.ListOptions, error) {
	options := &internalversion.ListOptions{}
	if err := decodeQuery(r, options); err != nil {
		return nil, err
	}
	options.Watch = infoOf(r).Verb == "watch"
	internalversion.SetListOptionsDefaults(options, true)
	return options, checkOptions(options, "ListOptions", listvalidation.ValidateListOptions(options, true))
}

// readWrite gathers a create, update or patch from the body, the query and the headers.
func readWrite(r *http.Request, t verbs.Target) (w *verbs.Write, err error) {
	w = &verbs.Write{Target: t}
	accepted := encodingsOf(t)
	if r.Method == http.MethodPatch {
		accepted = t.PatchTypes()
	}
	if w.Body, w.MediaType, err = readBody(r, accepted); err != nil {
		return nil, err
	}
	var o metav1.PatchOptions // It has every field of the other two.
	if err := decodeQuery(r, &o); err != nil {
		return nil, err
	}
	w.DryRun, w.FieldValidation, w.Force = len(o.DryRun) > 0, o.FieldValidation, o.Force != nil && *o.Force
	w.Manager = cmp.Or(o.FieldManager, managerOf(r.UserAgent()))
	switch r.Method {
	case http.MethodPost:
		options := &metav1.CreateOptions{DryRun: o.DryRun, FieldManager: o.FieldManager, FieldValidation: o.FieldValidation}
		w.Options, err = options, checkOptions(options, "CreateOptions", metavalidation.ValidateCreateOptions(options))
	case http.MethodPut:
		options := &metav1.UpdateOptions{DryRun: o.DryRun, FieldManager: o.FieldManager, FieldValidation: o.FieldValidation}
		w.Options, err = options, checkOptions(options, "UpdateOptions", metavalidation.ValidateUpdateOptions(options))
	default:
		w.Options, err = &o, checkOptions(&o, "PatchOptions", metavalidation.ValidatePatchOptions(&o, types.PatchType(w.MediaType)))
	}
	return w, err
}

// managerOf names a writer that did not name itself after its program, such as kubectl.
func managerOf(userAgent string) string {
	program, _, _ := strings.Cut(userAgent, "/")
	program = strings.ToValidUTF8(program[:min(len(program), metavalidation.FieldManagerMaxLength)], "")
	return strings.Map(func(r rune) rune {
		if !unicode.IsPrint(r) {
			return -1
		}
		return r
	}, program)
}

// deleteOptions come in the body, or failing that in the query.
func deleteOptions(r *http.Request) (options *metav1.DeleteOptions, err error) {
	var body []byte
	var mediaType string
	if r.ContentLength != 0 {
		if body, mediaType, err = readBody(r, respond.Encodings); err != nil {
			return nil, err
		}
	}
	options = &metav1.DeleteOptions{}
	if len(body) == 0 {
		err = decodeQuery(r, options)
	} else if err = decodeDeleteOptions(body, mediaType, options); err != nil {
		err = apierrors.NewBadRequest("the body is not a DeleteOptions: " + err.Error())
	} else if options.Kind != "" && options.Kind != "DeleteOptions" {
		err = apierrors.NewBadRequest("the body is not a DeleteOptions but a " + options.Kind)
	}
	return options, cmp.Or(err, checkOptions(options, "DeleteOptions", metavalidation.ValidateDeleteOptions(options)))
}

// decodeDeleteOptions takes any apiVersion, since clients send that of the object which they delete.
func decodeDeleteOptions(body []byte, mediaType string, options *metav1.DeleteOptions) error {
	if mediaType != runtime.ContentTypeProtobuf {
		return yaml.Unmarshal(body, options)
	}
	var envelope runtime.Unknown
	if err := envelope.Unmarshal(bytes.TrimPrefix(body, []byte(respond.Magic))); err != nil {
		return err
	}
	return options.Unmarshal(envelope.Raw)
}

func encodingsOf(t verbs.Target) []string {
	if t.View().Custom {
		return []string{runtime.ContentTypeJSON, runtime.ContentTypeYAML}
	}
	return respond.Encodings
}

func readBody(r *http.Request, accepted []string) (body []byte, mediaType string, err error) {
	mediaType, _, _ = mime.ParseMediaType(cmp.Or(r.Header.Get("Content-Type"), runtime.ContentTypeJSON))
	if !slices.Contains(accepted, mediaType) {
		return nil, "", respond.Failure(http.StatusUnsupportedMediaType, metav1.StatusReasonUnsupportedMediaType,
			"the body of the request was in an unknown format - accepted media types include: "+strings.Join(accepted, ", "))
	}
	buffer := bytes.NewBuffer(make([]byte, 0, min(max(r.ContentLength, 0), verbs.MaxBody)+bytes.MinRead))
	_, err = buffer.ReadFrom(http.MaxBytesReader(nil, r.Body, verbs.MaxBody))
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return nil, "", apierrors.NewRequestEntityTooLargeError(fmt.Sprintf("limit is %d", verbs.MaxBody))
	}
	if err != nil {
		return nil, "", apierrors.NewBadRequest("reading the body: " + err.Error())
	}
	body = bytes.TrimPrefix(buffer.Bytes(), []byte("\uFEFF"))
	return body, mediaType, verbs.CheckBody(body, mediaType)
}
