# Generated from operator/yarnkube/api by `make generate`.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: nodelabels.yarnkube.dev
spec:
  group: yarnkube.dev
  scope: Cluster
  names:
    kind: NodeLabel
    plural: nodelabels
    singular: nodelabel
    shortNames: []
    categories:
    - yarnkube
  versions:
  - name: v1alpha1
    served: true
    storage: true
    subresources:
      status: {}
    additionalPrinterColumns:
    - name: Ready
      type: string
      jsonPath: .status.conditions[?(@.type=='Ready')].status
    - name: Exclusive
      type: string
      jsonPath: .status.exclusive
    - name: Nodes
      type: string
      jsonPath: .status.nodes
    - name: Memory
      type: string
      jsonPath: .status.capacity.memory
    - name: Vcores
      type: string
      jsonPath: .status.capacity.cpu
    - name: Age
      type: date
      jsonPath: .metadata.creationTimestamp
    - name: Message
      type: string
      jsonPath: .status.conditions[?(@.type=='Ready')].message
      priority: 1
    schema:
      openAPIV3Schema:
        description: A partition. Each node is in exactly one, and every share and
          limit of a queue is per partition.
        type: object
        properties:
          metadata:
            type: object
            properties:
              name:
                type: string
                maxLength: 253
          spec:
            description: A partition. Each node is in exactly one, and every share
              and limit of a queue is per partition.
            properties:
              name:
                description: The label, where YARN's spelling is no Kubernetes name.
                maxLength: 255
                pattern: ^[0-9a-zA-Z][0-9a-zA-Z_-]*$
                type: string
              exclusive:
                description: 'If false, unlabelled work may borrow its idle room.
                  Default: true.'
                type: boolean
              nodes:
                description: Its nodes, by name. This wins over a node's own label
                  yarnkube.dev/node-label.
                items:
                  type: string
                type: array
              nodeSelector:
                description: Its nodes, by their labels. A node's own label yarnkube.dev/node-label
                  wins over this.
                properties:
                  matchLabels:
                    additionalProperties:
                      type: string
                    type: object
                  matchExpressions:
                    items:
                      properties:
                        key:
                          type: string
                        operator:
                          enum:
                          - In
                          - NotIn
                          - Exists
                          - DoesNotExist
                          type: string
                        values:
                          items:
                            type: string
                          type: array
                      required:
                      - key
                      - operator
                      type: object
                    type: array
                type: object
              borrowers:
                description: If it is not exclusive, the queues that may borrow it,
                  with all below them. Unset is every queue.
                items:
                  maxLength: 1024
                  pattern: ^root(\.[^.\s]+){0,32}$
                  type: string
                type: array
              taint:
                description: 'If it is exclusive, whether its nodes are tainted to
                  keep other schedulers'' pods off. Default: false.'
                type: boolean
              cpu:
                description: The CPU limit on its nodes. What is unset here follows
                  the cluster's setting `cpu`.
                properties:
                  percentageLimit:
                    description: The percentage of a node's cores that YARN's containers
                      may use together. Unset is 100.
                    exclusiveMinimum: true
                    maximum: 100
                    type: number
                    minimum: 0
                  strict:
                    description: Whether a container is held to its own share even
                      when the rest is idle. Unset is false.
                    type: boolean
                  vcores:
                    description: How many vcores those cores are offered as. Unset
                      is the node's allocatable cores.
                    maximum: 1000000
                    minimum: 1
                    type: integer
                type: object
            type: object
          status:
            description: What the scheduler reports.
            properties:
              conditions:
                description: Ready is false if the label is not in force, or if an
                  older one has taken nodes that it names.
                items:
                  properties:
                    type:
                      type: string
                    status:
                      enum:
                      - 'True'
                      - 'False'
                      - Unknown
                      type: string
                    reason:
                      type: string
                    message:
                      type: string
                    lastTransitionTime:
                      format: date-time
                      type: string
                    observedGeneration:
                      type: integer
                  required:
                  - type
                  - status
                  - reason
                  - lastTransitionTime
                  type: object
                type: array
                x-kubernetes-list-map-keys:
                - type
                x-kubernetes-list-type: map
              exclusive:
                type: boolean
              nodes:
                description: How many are in the partition.
                type: integer
              unknownNodes:
                description: Those in spec.nodes that are not in the cluster.
                items:
                  type: string
                type: array
              capacity:
                description: What they offer.
                additionalProperties:
                  type: string
                type: object
              used:
                description: What labelled work holds.
                additionalProperties:
                  type: string
                type: object
              borrowed:
                description: What unlabelled work holds.
                additionalProperties:
                  type: string
                type: object
            type: object
        required: []
        x-kubernetes-validations:
        - rule: has(self.spec) && has(self.spec.name) || self.metadata.name.matches(r'^[0-9a-zA-Z][0-9a-zA-Z_-]*$')
          message: a NodeLabel's name is the label, which has no dots, unless spec.name
            is set
        - rule: 'has(self.spec) && has(self.spec.name) ? has(oldSelf.spec) && has(oldSelf.spec.name)
            && self.spec.name == oldSelf.spec.name : !(has(oldSelf.spec) && has(oldSelf.spec.name))'
          message: spec.name cannot be edited
