settled: status/conditions/1/status=True
object:
  apiVersion: apiextensions.k8s.io/v1
  kind: CustomResourceDefinition
  metadata: {name: gadgets.example.com}
  spec:
    group: example.com
    scope: Namespaced
    names: {kind: Gadget, plural: gadgets, shortNames: [gd], categories: [toys]}
    versions:
    - name: v1
      served: true
      storage: true
      subresources: {status: {}, scale: {specReplicasPath: .spec.size, statusReplicasPath: .status.size}}
      additionalPrinterColumns: [{name: Size, type: integer, jsonPath: .spec.size}]
      selectableFields: [{jsonPath: .spec.colour}]
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec:
              type: object
              required: [size]
              x-kubernetes-validations: [{rule: self.size < 10, message: too large}]
              properties:
                size: {type: integer, format: int32, minimum: 0, default: 1}
                colour: {type: string, enum: [red, green], maxLength: 10}
                parts: {type: array, x-kubernetes-list-type: set, items: {type: string, pattern: "^[a-z]+$"}}
    - {name: v2, served: false, storage: false, deprecated: true, deprecationWarning: old, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}
edits:
  create:
  - {spec/conversion: {strategy: Webhook, webhook: {conversionReviewVersions: [v1], clientConfig: {service: {namespace: shop, name: convert}}}}}
  - {metadata/name: gadgets.x.k8s.io, spec/group: x.k8s.io}
---
definition:
  apiVersion: apiextensions.k8s.io/v1
  kind: CustomResourceDefinition
  metadata: {name: gizmos.example.org}
  spec:
    group: example.org
    scope: Namespaced
    names: {kind: Gizmo, plural: gizmos}
    versions:
    - name: v1
      served: true
      storage: true
      subresources: {status: {}, scale: {specReplicasPath: .spec.replicas, statusReplicasPath: .status.replicas}}
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec:
              type: object
              required: [name]
              x-kubernetes-validations: [{rule: "!has(self.limit) || self.replicas <= self.limit", fieldPath: .limit, reason: FieldValueForbidden}]
              properties:
                name: {type: string, minLength: 2, maxLength: 15, pattern: "^[a-z]", x-kubernetes-validations: [{rule: self == oldSelf}]}
                replicas: {type: integer, format: int32, default: 1}
                limit: {type: integer, format: int64, minimum: 1, maximum: 100, exclusiveMaximum: true}
                ratio: {type: number, format: float, multipleOf: 0.5}
                mode: {type: string, enum: [Fast, Slow], default: Fast, nullable: true}
                ip: {type: string, format: ipv4}
                cidr: {type: string, format: cidr}
                host: {type: string, format: hostname}
                uid: {type: string, format: uuid}
                shortName: {type: string, format: k8s-short-name}
                since: {type: string, format: date-time}
                key: {type: string, format: byte}
                port: {x-kubernetes-int-or-string: true}
                free: {type: object, x-kubernetes-preserve-unknown-fields: true}
                inner: {type: object, x-kubernetes-embedded-resource: true, x-kubernetes-preserve-unknown-fields: true}
                tags: {type: array, maxItems: 3, x-kubernetes-list-type: set, items: {type: string}}
                sizes: {type: object, maxProperties: 8, additionalProperties: {type: integer, minimum: 0}}
                source: {type: object, oneOf: [{required: [url]}, {required: [path]}], properties: {url: {type: string, format: uri}, path: {type: string}}}
                ports:
                  type: array
                  minItems: 1
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys: [name]
                  items: {type: object, required: [name], properties: {name: {type: string}, open: {type: boolean, default: true}}}
            status: {type: object, properties: {replicas: {type: integer}, phase: {type: string, enum: [Up, Down]}}}
object:
  apiVersion: example.org/v1
  kind: Gizmo
  metadata: {name: first}
  spec:
    {name: web, limit: 5, ratio: 1.5, ip: 10.1.0.1, since: "2020-01-01T00:00:00Z", port: http, free: {a: b}, tags: [a], sizes: {a: 1},
     inner: {apiVersion: v1, kind: ConfigMap, metadata: {name: a}}, source: {path: /a}, ports: [{name: http}]}
status: {replicas: 1, phase: Up}
actions:
  scale: {apiVersion: autoscaling/v1, kind: Scale, metadata: {name: first}, spec: {replicas: 4}}
---
object:
  apiVersion: apiregistration.k8s.io/v1
  kind: APIService
  metadata: {name: v1.example.net}
  spec: {group: example.net, version: v1, groupPriorityMinimum: 100, versionPriority: 10}
edits:
  create:
  - {spec/service: {namespace: shop, name: api, port: 443}, spec/caBundle: AAAA}
---
settled: status/conditions/1/status=True
object:
  apiVersion: apiextensions.k8s.io/v1
  kind: CustomResourceDefinition
  metadata: {name: regions.example.com}
  spec:
    group: example.com
    scope: Cluster
    names: {kind: Region, plural: regions}
    versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          properties:
            metadata: {type: object, properties: {name: {type: string, maxLength: 20}}}
            port: {x-kubernetes-int-or-string: true, anyOf: [{type: integer}, {type: string}]}
            inner: {type: object, x-kubernetes-embedded-resource: true, x-kubernetes-preserve-unknown-fields: true}
            sizes: {type: object, x-kubernetes-map-type: atomic, additionalProperties: {type: number, default: 1}}
            zones:
              type: array
              x-kubernetes-list-type: map
              x-kubernetes-list-map-keys: [name]
              items: {type: object, required: [name], properties: {name: {type: string, format: hostname}}}
---
# Formats, the libraries of CEL, and rules of change.
definition:
  apiVersion: apiextensions.k8s.io/v1
  kind: CustomResourceDefinition
  metadata: {name: doodads.example.org}
  spec:
    group: example.org
    scope: Namespaced
    names: {kind: Doodad, plural: doodads}
    versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          x-kubernetes-validations: [{rule: "self.metadata.name.size() < 20"}]
          properties:
            asDate: {type: string, format: date, x-kubernetes-validations: [{rule: "self.getFullYear() > 2000"}]}
            asTime: {type: string, format: date-time}
            asDuration: {type: string, format: duration, x-kubernetes-validations: [{rule: "self < duration('48h')"}]}
            asEmail: {type: string, format: email}
            asMac: {type: string, format: mac}
            asIpv4: {type: string, format: ipv4}
            asIpv6: {type: string, format: ipv6}
            asNetwork: {type: string, format: cidr}
            asDomain: {type: string, format: hostname}
            asLink: {type: string, format: uri}
            asUuid4: {type: string, format: uuid4}
            asColour: {type: string, format: hexcolor}
            asIsbn: {type: string, format: isbn}
            asLongName: {type: string, format: k8s-long-name}
            asQuantity: {type: string, maxLength: 40, x-kubernetes-validations: [{rule: "isQuantity(self) && quantity(self).isInteger()"}]}
            asAddress: {type: string, maxLength: 40, x-kubernetes-validations: [{rule: "isIP(self) || isCIDR(self) || isURL(self)"}]}
            asSemver: {type: string, maxLength: 40, x-kubernetes-validations: [{rule: "isSemver(self)", messageExpression: "self + ' is no version'"}]}
            asLabel: {type: string, maxLength: 300, x-kubernetes-validations: [{rule: "!format.qualifiedName().validate(self).hasValue()"}]}
            count: {type: integer, format: int32, multipleOf: 2, x-kubernetes-validations: [{rule: "self >= oldSelf.orValue(0)", optionalOldSelf: true}]}
            share: {type: number, format: double, minimum: 0, exclusiveMinimum: true, x-kubernetes-validations: [{rule: "self * 2.0 != 4.0"}]}
            choice: {type: string, allOf: [{minLength: 1}], anyOf: [{pattern: "^w"}, {maxLength: 3}], not: {enum: [web]}}
            steps:
              type: array
              maxItems: 20
              x-kubernetes-list-type: map
              x-kubernetes-list-map-keys: [name, port]
              x-kubernetes-validations: [{rule: "self.map(s, s.port).isSorted()", reason: FieldValueDuplicate}]
              items:
                type: object
                required: [name]
                properties:
                  name: {type: string, maxLength: 63}
                  port: {type: integer, default: 80}
                  value: {type: string, maxLength: 63, nullable: true, x-kubernetes-validations: [{rule: self == oldSelf}]}
object:
  {apiVersion: example.org/v1, kind: Doodad, metadata: {name: first}, asDate: "2020-01-01", asDuration: 1h, asQuantity: 1Gi, asAddress: 192.0.2.1,
   asSemver: 1.2.3, asLabel: a, count: 2, share: 0.5, choice: a, steps: [{name: a, value: a}, {name: b, port: 81}]}
