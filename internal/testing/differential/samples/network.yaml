object:
  apiVersion: v1
  kind: Service
  metadata: {name: web}
  spec: {clusterIP: 10.0.0.20, selector: {app: web}, ports: [{name: http, port: 80, targetPort: web, protocol: TCP, appProtocol: http}]}
edits:
  create:
  - {spec/clusterIP: None}
  - {spec/clusterIP: None, spec/selector: null}
  - {spec/clusterIP: None, spec/type: NodePort}
  - {spec/clusterIP: 192.168.0.1}
  - {spec/ports/1: {port: 443}}
  - {spec/ports/1: {name: http, port: 80}}
  - {spec/ports/0/nodePort: 30080}
  - {spec/ports/0/targetPort: "8080"}
  - {spec/type: NodePort}
  - {spec/type: nodeport}
  - {spec/type: LoadBalancer}
  - {spec/type: ExternalName}
  - {spec/externalTrafficPolicy: Local}
  - {spec/ipFamilyPolicy: RequireDualStack}
  - {spec/ipFamilyPolicy: PreferDualStack}
  - {spec/selector: {matchLabels: {app: web}}}
  update:
  - {spec/clusterIP: None}
  - {spec/clusterIP: null, spec/clusterIPs: null}
  - {spec/type: NodePort}
  - {spec/type: ExternalName, spec/externalName: example.com}
---
object:
  apiVersion: v1
  kind: Service
  metadata: {name: balanced}
  spec:
    type: LoadBalancer
    clusterIP: 10.0.0.21
    ports: [{port: 80, nodePort: 30010}]
    externalIPs: [192.0.2.1]
    externalTrafficPolicy: Local
    healthCheckNodePort: 30020
    internalTrafficPolicy: Local
    trafficDistribution: PreferClose
    loadBalancerClass: example.com/balancer
    loadBalancerSourceRanges: [192.0.2.0/24]
    sessionAffinity: ClientIP
    sessionAffinityConfig: {clientIP: {timeoutSeconds: 60}}
edits:
  update:
  - {spec/type: ClusterIP}
  - {spec/type: NodePort}
  - {spec/ports/0/nodePort: null}
  status:
  - {status: {loadBalancer: {ingress: [{ip: 192.0.2.7}, {hostname: lb.example.com}]}}}
  - {status: {loadBalancer: {ingress: [{ip: nonsense}]}}}
---
object: {apiVersion: v1, kind: Service, metadata: {name: outside}, spec: {type: ExternalName, externalName: db.example.com}}
---
object:
  apiVersion: v1
  kind: Endpoints
  metadata: {name: web}
  subsets: [{addresses: [{ip: 10.1.0.1, hostname: a, nodeName: node}], notReadyAddresses: [{ip: 10.1.0.2}], ports: [{name: http, port: 80, protocol: TCP}]}]
edits:
  create:
  - {subsets/0/addresses/0/ip: 127.0.0.1}
---
object:
  apiVersion: discovery.k8s.io/v1
  kind: EndpointSlice
  metadata: {name: web}
  addressType: IPv4
  endpoints: [{addresses: [10.1.0.1], hostname: a, nodeName: node, conditions: {ready: true}}]
  ports: [{name: http, port: 80, protocol: TCP}]
---
object:
  apiVersion: networking.k8s.io/v1
  kind: Ingress
  metadata: {name: web}
  spec:
    ingressClassName: nginx
    defaultBackend: {resource: {apiGroup: example.com, kind: Bucket, name: static}}
    tls: [{hosts: [shop.example.com], secretName: shop}]
    rules: [{host: shop.example.com, http: {paths: [{path: /api, pathType: Prefix, backend: {service: {name: api, port: {number: 80}}}}]}}]
edits:
  create:
  - {spec/rules/0/host: 192.0.2.1}
  - {spec/rules/0/host: "*.example.com"}
  - {spec/rules/0/host: "example.com:80"}
  - {spec/rules/0/http/paths/0/path: /a//b}
  - {spec/rules/0/http/paths/0/backend: {serviceName: api, servicePort: 80}}
  - {spec/rules/0/http/paths/0/backend/service/port/name: http}
  - {metadata/annotations: {kubernetes.io/ingress.class: other}}
  status:
  - {status: {loadBalancer: {ingress: [{ip: 192.0.2.7}]}}}
---
object:
  apiVersion: networking.k8s.io/v1
  kind: IngressClass
  metadata: {name: nginx}
  spec: {controller: example.com/nginx, parameters: {apiGroup: example.com, kind: Settings, name: nginx, scope: Namespace, namespace: edge}}
---
object:
  apiVersion: networking.k8s.io/v1
  kind: NetworkPolicy
  metadata: {name: web}
  spec:
    podSelector: {matchLabels: {app: web}}
    policyTypes: [Ingress, Egress]
    ingress: [{from: [{namespaceSelector: {matchLabels: {team: a}}}], ports: [{port: http}]}]
    egress: [{to: [{ipBlock: {cidr: 10.0.0.0/8, except: [10.1.0.0/16]}}], ports: [{protocol: UDP, port: 53, endPort: 54}]}]
edits:
  create:
  - {spec/egress/0/to/0/podSelector: {}}
  - {spec/egress/0/to/0/ipBlock/cidr: 10.0.0.1}
  - {spec/egress/0/to/0/ipBlock/except/0: 192.168.0.0/16}
---
object: {apiVersion: networking.k8s.io/v1, kind: IPAddress, metadata: {name: 192.0.2.9}, spec: {parentRef: {group: example.com, resource: gateways, namespace: edge, name: main}}}
---
object: {apiVersion: networking.k8s.io/v1, kind: ServiceCIDR, metadata: {name: more}, spec: {cidrs: [10.9.0.0/24]}}
---
object: {apiVersion: v1, kind: Service, metadata: {name: headless}, spec: {clusterIP: None, selector: {app: db}, ipFamilies: [IPv4], ipFamilyPolicy: SingleStack}}
---
object:
  apiVersion: v1
  kind: Service
  metadata: {name: exposed}
  spec: {type: NodePort, clusterIP: 10.0.0.22, ports: [{name: tcp, port: 53, nodePort: 30053}, {name: udp, port: 53, protocol: UDP, nodePort: 30053}]}
---
object: {apiVersion: v1, kind: Service, metadata: {name: reached}, spec: {type: LoadBalancer, clusterIP: 10.0.0.23, allocateLoadBalancerNodePorts: false, ports: [{port: 80}]}}
status:
  loadBalancer: {ingress: [{ip: 192.0.2.7, ipMode: Proxy, ports: [{port: 80, protocol: TCP}]}, {hostname: lb.example.com}]}
---
object:
  apiVersion: discovery.k8s.io/v1
  kind: EndpointSlice
  metadata: {name: hinted}
  addressType: IPv6
  endpoints: [{addresses: ["2001:db8::1"], zone: a, deprecatedTopology: {a: b}, hints: {forZones: [{name: a}], forNodes: [{name: a}]}}]
  ports: [{port: 80, appProtocol: http}]
edits:
  create:
  - {addressType: FQDN, endpoints/0/addresses: [db.example.com]}
---
object: {apiVersion: v1, kind: Service, metadata: {name: manual}, spec: {clusterIP: None, ports: [{port: 80}]}}
edits:
  update:
  - {spec/ipFamilyPolicy: SingleStack}
  - {spec/selector: {app: db}}
  - {spec/ipFamilies: [IPv6, IPv4]}
  - {spec/type: ExternalName, spec/externalName: example.com}
---
object:
  apiVersion: networking.k8s.io/v1
  kind: Ingress
  metadata: {name: annotated, annotations: {kubernetes.io/ingress.class: nginx}}
  spec:
    tls: [{hosts: ["*.example.com"]}]
    rules: [{host: "*.example.com", http: {paths: [{pathType: ImplementationSpecific, backend: {service: {name: api, port: {name: http}}}}]}}]
status:
  loadBalancer: {ingress: [{ip: 192.0.2.7, ports: [{port: 80, protocol: TCP}]}, {hostname: lb.example.com}]}
---
object: {apiVersion: networking.k8s.io/v1, kind: ServiceCIDR, metadata: {name: both}, spec: {cidrs: ["2001:db8:9::/112", 10.8.0.0/24]}}
