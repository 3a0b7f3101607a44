namespace: shop-system
namePrefix: shop-
resources: [../crd, ../rbac, ../webhook]
