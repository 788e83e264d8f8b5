# Generated from operator/yarnkube/api by `make generate`.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: queues.yarnkube.dev
spec:
  group: yarnkube.dev
  scope: Cluster
  names:
    kind: Queue
    plural: queues
    singular: queue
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
    - name: State
      type: string
      jsonPath: .status.state
    - name: Capacity
      type: string
      jsonPath: .status.absoluteCapacity
    - name: Maximum
      type: string
      jsonPath: .status.absoluteMaximumCapacity
    - name: Used
      type: string
      jsonPath: .status.absoluteUsedCapacity
    - name: Apps
      type: string
      jsonPath: .status.applications
    - name: Age
      type: date
      jsonPath: .metadata.creationTimestamp
    - name: Labels
      type: string
      jsonPath: .spec.accessibleNodeLabels
      priority: 1
    - name: Message
      type: string
      jsonPath: .status.conditions[?(@.type=='Ready')].message
      priority: 1
    schema:
      openAPIV3Schema:
        description: A queue of YARN's tree. Its name is its path, such as root.eng;
          `root` itself needs no object.
        type: object
        properties:
          metadata:
            type: object
            properties:
              name:
                type: string
                maxLength: 253
          spec:
            description: A queue of YARN's tree. Its name is its path, such as root.eng;
              `root` itself needs no object.
            properties:
              capacity:
                description: 'Its guarantee: a percentage of its parent''s (`60`,
                  `12.5%`), or a weight (`3w`). Unset is 0, or `1w` under a fair parent.
                  Siblings'' percentages sum to at most 100.'
                maximum: 100
                minimum: 0
                pattern: ^((100(\.0*)?|[0-9]{1,2}(\.[0-9]*)?|\.[0-9]+)%?|[0-9]{1,5}(\.[0-9]*)?w)$
                x-kubernetes-preserve-unknown-fields: true
              capacityByResource:
                description: 'The guarantee for each resource, where it differs: a
                  quantity, a percentage or a weight.'
                additionalProperties:
                  minimum: 0
                  pattern: ^((100(\.0*)?|[0-9]{1,2}(\.[0-9]*)?|\.[0-9]+)%|([0-9]+\.?[0-9]*|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][-+]?[0-9]{1,2})?|[0-9]{1,5}(\.[0-9]*)?w)$
                  x-kubernetes-preserve-unknown-fields: true
                type: object
              maximumCapacity:
                description: The most that it may use, as a percentage of its parent's
                  maximum or, under a fair parent, of the partition. Unset is 100.
                maximum: 100
                minimum: 0
                pattern: ^((100(\.0*)?|[0-9]{1,2}(\.[0-9]*)?|\.[0-9]+)%?)$
                x-kubernetes-preserve-unknown-fields: true
              maximumCapacityByResource:
                description: 'The maximum for each resource, where it differs: a quantity
                  or a percentage.'
                additionalProperties:
                  minimum: 0
                  pattern: ^((100(\.0*)?|[0-9]{1,2}(\.[0-9]*)?|\.[0-9]+)%|([0-9]+\.?[0-9]*|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][-+]?[0-9]{1,2})?)$
                  x-kubernetes-preserve-unknown-fields: true
                type: object
              minResources:
                description: 'Under a fair parent, what it is served before its siblings:
                  quantities, or percentages of the partition.'
                additionalProperties:
                  minimum: 0
                  pattern: ^((100(\.0*)?|[0-9]{1,2}(\.[0-9]*)?|\.[0-9]+)%|([0-9]+\.?[0-9]*|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][-+]?[0-9]{1,2})?)$
                  x-kubernetes-preserve-unknown-fields: true
                type: object
              maximumAmResourcePercent:
                description: The fraction of the queue that masters may hold. Unset
                  is the cluster's setting.
                maximum: 1
                minimum: 0
                type: number
              accessibleNodeLabels:
                description: The partitions that it may ask for, at most its parent's.
                  `*` is all, and unset is its parent's.
                items:
                  maxLength: 255
                  pattern: ^([0-9a-zA-Z][0-9a-zA-Z_-]*|\*)$
                  type: string
                type: array
              nodeLabelCapacities:
                description: Its capacities in labelled partitions; `*` stands for
                  the rest. With no entry it runs nothing there.
                type: object
                additionalProperties:
                  properties:
                    capacity:
                      description: 'Its guarantee: a percentage of its parent''s (`60`,
                        `12.5%`), or a weight (`3w`). Unset is 0, or `1w` under a
                        fair parent. Siblings'' percentages sum to at most 100.'
                      maximum: 100
                      minimum: 0
                      pattern: ^((100(\.0*)?|[0-9]{1,2}(\.[0-9]*)?|\.[0-9]+)%?|[0-9]{1,5}(\.[0-9]*)?w)$
                      x-kubernetes-preserve-unknown-fields: true
                    capacityByResource:
                      description: 'The guarantee for each resource, where it differs:
                        a quantity, a percentage or a weight.'
                      additionalProperties:
                        minimum: 0
                        pattern: ^((100(\.0*)?|[0-9]{1,2}(\.[0-9]*)?|\.[0-9]+)%|([0-9]+\.?[0-9]*|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][-+]?[0-9]{1,2})?|[0-9]{1,5}(\.[0-9]*)?w)$
                        x-kubernetes-preserve-unknown-fields: true
                      type: object
                    maximumCapacity:
                      description: The most that it may use, as a percentage of its
                        parent's maximum or, under a fair parent, of the partition.
                        Unset is 100.
                      maximum: 100
                      minimum: 0
                      pattern: ^((100(\.0*)?|[0-9]{1,2}(\.[0-9]*)?|\.[0-9]+)%?)$
                      x-kubernetes-preserve-unknown-fields: true
                    maximumCapacityByResource:
                      description: 'The maximum for each resource, where it differs:
                        a quantity or a percentage.'
                      additionalProperties:
                        minimum: 0
                        pattern: ^((100(\.0*)?|[0-9]{1,2}(\.[0-9]*)?|\.[0-9]+)%|([0-9]+\.?[0-9]*|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][-+]?[0-9]{1,2})?)$
                        x-kubernetes-preserve-unknown-fields: true
                      type: object
                    minResources:
                      description: 'Under a fair parent, what it is served before
                        its siblings: quantities, or percentages of the partition.'
                      additionalProperties:
                        minimum: 0
                        pattern: ^((100(\.0*)?|[0-9]{1,2}(\.[0-9]*)?|\.[0-9]+)%|([0-9]+\.?[0-9]*|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][-+]?[0-9]{1,2})?)$
                        x-kubernetes-preserve-unknown-fields: true
                      type: object
                    maximumAmResourcePercent:
                      description: The fraction of the queue that masters may hold.
                        Unset is the cluster's setting.
                      maximum: 1
                      minimum: 0
                      type: number
                  type: object
              defaultNodeLabel:
                description: The partition for work that names none. Inherited.
                maxLength: 255
                pattern: ^([0-9a-zA-Z][0-9a-zA-Z_-]*)?$
                type: string
              acl:
                description: Who may use it. A right is the union over the queue and
                  its ancestors; by default nobody has any.
                properties:
                  submit:
                    description: Who may submit here, and in every queue below.
                    properties:
                      users:
                        description: Kubernetes user names. `*` is everybody.
                        items:
                          type: string
                        type: array
                      groups:
                        description: Kubernetes groups.
                        items:
                          type: string
                        type: array
                    type: object
                  administer:
                    description: Who may submit, and also kill, edit and delete others'
                      applications, here and in every queue below.
                    properties:
                      users:
                        description: Kubernetes user names. `*` is everybody.
                        items:
                          type: string
                        type: array
                      groups:
                        description: Kubernetes groups.
                        items:
                          type: string
                        type: array
                    type: object
                  applicationMaxPriority:
                    description: If there are entries, a submitter needs one that
                      covers the application's priority. Not inherited.
                    items:
                      properties:
                        users:
                          description: Kubernetes user names. `*` is everybody.
                          items:
                            type: string
                          type: array
                        groups:
                          description: Kubernetes groups.
                          items:
                            type: string
                          type: array
                        maxPriority:
                          description: The highest priority that they may ask for.
                          maximum: 2147483647
                          minimum: -2147483648
                          type: integer
                        defaultPriority:
                          description: What they get when they ask for none.
                          maximum: 2147483647
                          minimum: -2147483648
                          type: integer
                      required:
                      - maxPriority
                      type: object
                    type: array
                type: object
              state:
                description: 'A stopped queue, and each below it, accepts no applications
                  and lets the present ones finish. Default: "RUNNING".'
                enum:
                - RUNNING
                - STOPPED
                type: string
              priority:
                description: 'Among its siblings, when the parent''s orderingPolicy
                  is priority-utilization. Higher goes first. Default: 0.'
                maximum: 2147483647
                minimum: -2147483648
                type: integer
              orderingPolicy:
                description: 'Who goes first: in a leaf fifo (as if unset), fair or
                  drf; in a parent utilization (as if unset), priority-utilization,
                  or fair or drf, which give its children the Fair Scheduler''s model.
                  Inherited.'
                enum:
                - utilization
                - priority-utilization
                - fifo
                - fair
                - drf
                type: string
              sizeBasedWeight:
                description: In a fair leaf, whether larger applications get larger
                  shares. Inherited.
                type: boolean
              defaultApplicationPriority:
                description: 'The priority of an application that asks for none. Default:
                  0.'
                maximum: 2147483647
                minimum: -2147483648
                type: integer
              minimumUserLimitPercent:
                description: With competition, each user may hold at least this percentage
                  of the leaf. Unset is the cluster's setting.
                exclusiveMinimum: true
                maximum: 100
                type: number
                minimum: 0
              userLimitFactor:
                description: One user may hold this multiple of the guarantee; -1
                  is no limit. Unset is the cluster's setting.
                maximum: 1000000
                minimum: -1
                type: number
              userWeights:
                description: By user name, a multiplier of the user limit. Inherited.
                additionalProperties:
                  maximum: 1000000
                  minimum: 0
                  type: number
                type: object
              maxAMShare:
                description: Under a fair parent, the fraction of its fair share that
                  masters may hold; -1 is no limit. Inherited, or 0.5.
                maximum: 1
                minimum: -1
                type: number
              maximumApplications:
                description: How many may wait or run in the leaf; more are refused.
                  Unset is the cluster's setting.
                maximum: 2147483647
                minimum: 0
                type: integer
              maxParallelApps:
                description: How many may run at once, here and below; more wait.
                  Unset is the cluster's setting.
                maximum: 2147483647
                minimum: 0
                type: integer
              maximumAllocation:
                description: The largest container, by resource. Inherited.
                additionalProperties:
                  minimum: 0
                  pattern: ^(([0-9]+\.?[0-9]*|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][-+]?[0-9]{1,2})?)$
                  x-kubernetes-preserve-unknown-fields: true
                type: object
              maximumApplicationLifetime:
                description: An application is killed this long after its submission,
                  as seconds or like `2h`; 0 is never. Inherited.
                minimum: 0
                pattern: ^(([0-9]+\.?[0-9]*|\.[0-9]+)|(([0-9]+\.?[0-9]*|\.[0-9]+)(ms|s|m|h|d))+)$
                x-kubernetes-preserve-unknown-fields: true
              defaultApplicationLifetime:
                description: The lifetime of an application that sets none. Inherited.
                minimum: 0
                pattern: ^(([0-9]+\.?[0-9]*|\.[0-9]+)|(([0-9]+\.?[0-9]*|\.[0-9]+)(ms|s|m|h|d))+)$
                x-kubernetes-preserve-unknown-fields: true
              disablePreemption:
                description: Whether its containers are safe from preemption, unless
                  they borrow a partition. Inherited.
                type: boolean
              disableIntraQueuePreemption:
                description: Whether its applications are safe from each other. Inherited.
                type: boolean
              minSharePreemptionTimeout:
                description: Under a fair parent, how long it stays below minResources
                  before it preempts. Inherited, or never.
                minimum: 0
                pattern: ^(([0-9]+\.?[0-9]*|\.[0-9]+)|(([0-9]+\.?[0-9]*|\.[0-9]+)(ms|s|m|h|d))+)$
                x-kubernetes-preserve-unknown-fields: true
              fairSharePreemptionTimeout:
                description: Under a fair parent, how long it stays below the threshold
                  before it preempts. Inherited, or never.
                minimum: 0
                pattern: ^(([0-9]+\.?[0-9]*|\.[0-9]+)|(([0-9]+\.?[0-9]*|\.[0-9]+)(ms|s|m|h|d))+)$
                x-kubernetes-preserve-unknown-fields: true
              fairSharePreemptionThreshold:
                description: The fraction of its fair share below which it is starved.
                  Inherited, or 0.5.
                maximum: 1
                minimum: 0
                type: number
              path:
                description: Its path, where YARN's spelling is no Kubernetes name.
                maxLength: 1024
                pattern: ^root(\.[^.\s]+){0,32}$
                type: string
              autoQueueCreation:
                description: Makes it a parent below which a queue comes to be when
                  an application is placed there.
                properties:
                  template:
                    description: 'The settings of each new queue. Unless it says otherwise:
                      a capacity of 1w, no user limit, no master limit.'
                    properties:
                      capacity:
                        description: 'Its guarantee: a percentage of its parent''s
                          (`60`, `12.5%`), or a weight (`3w`). Unset is 0, or `1w`
                          under a fair parent. Siblings'' percentages sum to at most
                          100.'
                        maximum: 100
                        minimum: 0
                        pattern: ^((100(\.0*)?|[0-9]{1,2}(\.[0-9]*)?|\.[0-9]+)%?|[0-9]{1,5}(\.[0-9]*)?w)$
                        x-kubernetes-preserve-unknown-fields: true
                      capacityByResource:
                        description: 'The guarantee for each resource, where it differs:
                          a quantity, a percentage or a weight.'
                        additionalProperties:
                          minimum: 0
                          pattern: ^((100(\.0*)?|[0-9]{1,2}(\.[0-9]*)?|\.[0-9]+)%|([0-9]+\.?[0-9]*|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][-+]?[0-9]{1,2})?|[0-9]{1,5}(\.[0-9]*)?w)$
                          x-kubernetes-preserve-unknown-fields: true
                        type: object
                      maximumCapacity:
                        description: The most that it may use, as a percentage of
                          its parent's maximum or, under a fair parent, of the partition.
                          Unset is 100.
                        maximum: 100
                        minimum: 0
                        pattern: ^((100(\.0*)?|[0-9]{1,2}(\.[0-9]*)?|\.[0-9]+)%?)$
                        x-kubernetes-preserve-unknown-fields: true
                      maximumCapacityByResource:
                        description: 'The maximum for each resource, where it differs:
                          a quantity or a percentage.'
                        additionalProperties:
                          minimum: 0
                          pattern: ^((100(\.0*)?|[0-9]{1,2}(\.[0-9]*)?|\.[0-9]+)%|([0-9]+\.?[0-9]*|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][-+]?[0-9]{1,2})?)$
                          x-kubernetes-preserve-unknown-fields: true
                        type: object
                      minResources:
                        description: 'Under a fair parent, what it is served before
                          its siblings: quantities, or percentages of the partition.'
                        additionalProperties:
                          minimum: 0
                          pattern: ^((100(\.0*)?|[0-9]{1,2}(\.[0-9]*)?|\.[0-9]+)%|([0-9]+\.?[0-9]*|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][-+]?[0-9]{1,2})?)$
                          x-kubernetes-preserve-unknown-fields: true
                        type: object
                      maximumAmResourcePercent:
                        description: The fraction of the queue that masters may hold.
                          Unset is the cluster's setting.
                        maximum: 1
                        minimum: 0
                        type: number
                      accessibleNodeLabels:
                        description: The partitions that it may ask for, at most its
                          parent's. `*` is all, and unset is its parent's.
                        items:
                          maxLength: 255
                          pattern: ^([0-9a-zA-Z][0-9a-zA-Z_-]*|\*)$
                          type: string
                        type: array
                      nodeLabelCapacities:
                        description: Its capacities in labelled partitions; `*` stands
                          for the rest. With no entry it runs nothing there.
                        type: object
                        additionalProperties:
                          properties:
                            capacity:
                              description: 'Its guarantee: a percentage of its parent''s
                                (`60`, `12.5%`), or a weight (`3w`). Unset is 0, or
                                `1w` under a fair parent. Siblings'' percentages sum
                                to at most 100.'
                              maximum: 100
                              minimum: 0
                              pattern: ^((100(\.0*)?|[0-9]{1,2}(\.[0-9]*)?|\.[0-9]+)%?|[0-9]{1,5}(\.[0-9]*)?w)$
                              x-kubernetes-preserve-unknown-fields: true
                            capacityByResource:
                              description: 'The guarantee for each resource, where
                                it differs: a quantity, a percentage or a weight.'
                              additionalProperties:
                                minimum: 0
                                pattern: ^((100(\.0*)?|[0-9]{1,2}(\.[0-9]*)?|\.[0-9]+)%|([0-9]+\.?[0-9]*|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][-+]?[0-9]{1,2})?|[0-9]{1,5}(\.[0-9]*)?w)$
                                x-kubernetes-preserve-unknown-fields: true
                              type: object
                            maximumCapacity:
                              description: The most that it may use, as a percentage
                                of its parent's maximum or, under a fair parent, of
                                the partition. Unset is 100.
                              maximum: 100
                              minimum: 0
                              pattern: ^((100(\.0*)?|[0-9]{1,2}(\.[0-9]*)?|\.[0-9]+)%?)$
                              x-kubernetes-preserve-unknown-fields: true
                            maximumCapacityByResource:
                              description: 'The maximum for each resource, where it
                                differs: a quantity or a percentage.'
                              additionalProperties:
                                minimum: 0
                                pattern: ^((100(\.0*)?|[0-9]{1,2}(\.[0-9]*)?|\.[0-9]+)%|([0-9]+\.?[0-9]*|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][-+]?[0-9]{1,2})?)$
                                x-kubernetes-preserve-unknown-fields: true
                              type: object
                            minResources:
                              description: 'Under a fair parent, what it is served
                                before its siblings: quantities, or percentages of
                                the partition.'
                              additionalProperties:
                                minimum: 0
                                pattern: ^((100(\.0*)?|[0-9]{1,2}(\.[0-9]*)?|\.[0-9]+)%|([0-9]+\.?[0-9]*|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][-+]?[0-9]{1,2})?)$
                                x-kubernetes-preserve-unknown-fields: true
                              type: object
                            maximumAmResourcePercent:
                              description: The fraction of the queue that masters
                                may hold. Unset is the cluster's setting.
                              maximum: 1
                              minimum: 0
                              type: number
                          type: object
                      defaultNodeLabel:
                        description: The partition for work that names none. Inherited.
                        maxLength: 255
                        pattern: ^([0-9a-zA-Z][0-9a-zA-Z_-]*)?$
                        type: string
                      acl:
                        description: Who may use it. A right is the union over the
                          queue and its ancestors; by default nobody has any.
                        properties:
                          submit:
                            description: Who may submit here, and in every queue below.
                            properties:
                              users:
                                description: Kubernetes user names. `*` is everybody.
                                items:
                                  type: string
                                type: array
                              groups:
                                description: Kubernetes groups.
                                items:
                                  type: string
                                type: array
                            type: object
                          administer:
                            description: Who may submit, and also kill, edit and delete
                              others' applications, here and in every queue below.
                            properties:
                              users:
                                description: Kubernetes user names. `*` is everybody.
                                items:
                                  type: string
                                type: array
                              groups:
                                description: Kubernetes groups.
                                items:
                                  type: string
                                type: array
                            type: object
                          applicationMaxPriority:
                            description: If there are entries, a submitter needs one
                              that covers the application's priority. Not inherited.
                            items:
                              properties:
                                users:
                                  description: Kubernetes user names. `*` is everybody.
                                  items:
                                    type: string
                                  type: array
                                groups:
                                  description: Kubernetes groups.
                                  items:
                                    type: string
                                  type: array
                                maxPriority:
                                  description: The highest priority that they may
                                    ask for.
                                  maximum: 2147483647
                                  minimum: -2147483648
                                  type: integer
                                defaultPriority:
                                  description: What they get when they ask for none.
                                  maximum: 2147483647
                                  minimum: -2147483648
                                  type: integer
                              required:
                              - maxPriority
                              type: object
                            type: array
                        type: object
                      state:
                        description: 'A stopped queue, and each below it, accepts
                          no applications and lets the present ones finish. Default:
                          "RUNNING".'
                        enum:
                        - RUNNING
                        - STOPPED
                        type: string
                      priority:
                        description: 'Among its siblings, when the parent''s orderingPolicy
                          is priority-utilization. Higher goes first. Default: 0.'
                        maximum: 2147483647
                        minimum: -2147483648
                        type: integer
                      orderingPolicy:
                        description: 'Who goes first: in a leaf fifo (as if unset),
                          fair or drf; in a parent utilization (as if unset), priority-utilization,
                          or fair or drf, which give its children the Fair Scheduler''s
                          model. Inherited.'
                        enum:
                        - utilization
                        - priority-utilization
                        - fifo
                        - fair
                        - drf
                        type: string
                      sizeBasedWeight:
                        description: In a fair leaf, whether larger applications get
                          larger shares. Inherited.
                        type: boolean
                      defaultApplicationPriority:
                        description: 'The priority of an application that asks for
                          none. Default: 0.'
                        maximum: 2147483647
                        minimum: -2147483648
                        type: integer
                      minimumUserLimitPercent:
                        description: With competition, each user may hold at least
                          this percentage of the leaf. Unset is the cluster's setting.
                        exclusiveMinimum: true
                        maximum: 100
                        type: number
                        minimum: 0
                      userLimitFactor:
                        description: One user may hold this multiple of the guarantee;
                          -1 is no limit. Unset is the cluster's setting.
                        maximum: 1000000
                        minimum: -1
                        type: number
                      userWeights:
                        description: By user name, a multiplier of the user limit.
                          Inherited.
                        additionalProperties:
                          maximum: 1000000
                          minimum: 0
                          type: number
                        type: object
                      maxAMShare:
                        description: Under a fair parent, the fraction of its fair
                          share that masters may hold; -1 is no limit. Inherited,
                          or 0.5.
                        maximum: 1
                        minimum: -1
                        type: number
                      maximumApplications:
                        description: How many may wait or run in the leaf; more are
                          refused. Unset is the cluster's setting.
                        maximum: 2147483647
                        minimum: 0
                        type: integer
                      maxParallelApps:
                        description: How many may run at once, here and below; more
                          wait. Unset is the cluster's setting.
                        maximum: 2147483647
                        minimum: 0
                        type: integer
                      maximumAllocation:
                        description: The largest container, by resource. Inherited.
                        additionalProperties:
                          minimum: 0
                          pattern: ^(([0-9]+\.?[0-9]*|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][-+]?[0-9]{1,2})?)$
                          x-kubernetes-preserve-unknown-fields: true
                        type: object
                      maximumApplicationLifetime:
                        description: An application is killed this long after its
                          submission, as seconds or like `2h`; 0 is never. Inherited.
                        minimum: 0
                        pattern: ^(([0-9]+\.?[0-9]*|\.[0-9]+)|(([0-9]+\.?[0-9]*|\.[0-9]+)(ms|s|m|h|d))+)$
                        x-kubernetes-preserve-unknown-fields: true
                      defaultApplicationLifetime:
                        description: The lifetime of an application that sets none.
                          Inherited.
                        minimum: 0
                        pattern: ^(([0-9]+\.?[0-9]*|\.[0-9]+)|(([0-9]+\.?[0-9]*|\.[0-9]+)(ms|s|m|h|d))+)$
                        x-kubernetes-preserve-unknown-fields: true
                      disablePreemption:
                        description: Whether its containers are safe from preemption,
                          unless they borrow a partition. Inherited.
                        type: boolean
                      disableIntraQueuePreemption:
                        description: Whether its applications are safe from each other.
                          Inherited.
                        type: boolean
                      minSharePreemptionTimeout:
                        description: Under a fair parent, how long it stays below
                          minResources before it preempts. Inherited, or never.
                        minimum: 0
                        pattern: ^(([0-9]+\.?[0-9]*|\.[0-9]+)|(([0-9]+\.?[0-9]*|\.[0-9]+)(ms|s|m|h|d))+)$
                        x-kubernetes-preserve-unknown-fields: true
                      fairSharePreemptionTimeout:
                        description: Under a fair parent, how long it stays below
                          the threshold before it preempts. Inherited, or never.
                        minimum: 0
                        pattern: ^(([0-9]+\.?[0-9]*|\.[0-9]+)|(([0-9]+\.?[0-9]*|\.[0-9]+)(ms|s|m|h|d))+)$
                        x-kubernetes-preserve-unknown-fields: true
                      fairSharePreemptionThreshold:
                        description: The fraction of its fair share below which it
                          is starved. Inherited, or 0.5.
                        maximum: 1
                        minimum: 0
                        type: number
                    type: object
                  maxQueues:
                    description: 'How many it may make. Default: 1000.'
                    maximum: 2147483647
                    minimum: 0
                    type: integer
                  maximumQueueDepth:
                    description: 'How far below it they may be. Default: 2.'
                    maximum: 32
                    minimum: 1
                    type: integer
                  queueExpirationTime:
                    description: 'How long an empty one is kept. Default: 300.'
                    minimum: 0
                    pattern: ^(([0-9]+\.?[0-9]*|\.[0-9]+)|(([0-9]+\.?[0-9]*|\.[0-9]+)(ms|s|m|h|d))+)$
                    x-kubernetes-preserve-unknown-fields: true
                type: object
            type: object
          status:
            description: What the scheduler reports.
            properties:
              conditions:
                description: Ready is false, with the cause, while the spec is not
                  applied.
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
              applied:
                description: The last valid spec, which the queue runs with.
                type: object
                x-kubernetes-preserve-unknown-fields: true
              state:
                enum:
                - RUNNING
                - DRAINING
                - STOPPED
                type: string
              absoluteCapacity:
                description: Its guarantee, as a percentage of the default partition.
                type: string
              absoluteMaximumCapacity:
                description: Its maximum, as a percentage of the default partition.
                type: string
              absoluteUsedCapacity:
                description: Its usage, as a percentage of the default partition.
                type: string
              applications:
                description: How many wait or run, here and below.
                type: integer
              partitions:
                description: Its figures in each partition that it can use.
                items:
                  properties:
                    nodeLabel:
                      description: Empty for the default partition.
                      type: string
                    guarantee:
                      additionalProperties:
                        type: string
                      type: object
                    maximum:
                      additionalProperties:
                        type: string
                      type: object
                    used:
                      additionalProperties:
                        type: string
                      type: object
                    borrowed:
                      description: What its unlabelled work holds of this partition.
                      additionalProperties:
                        type: string
                      type: object
                  required:
                  - nodeLabel
                  - guarantee
                  - maximum
                  - used
                  type: object
                type: array
              info:
                description: What `yarn queue -status` tells, with inheritance and
                  the cluster's settings worked in.
                properties:
                  capacity:
                    description: Its guarantee, as a percentage of its parent's in
                      the default partition.
                    type: number
                  usedCapacity:
                    description: Its usage, as a percentage of its guarantee.
                    type: number
                  maxCapacity:
                    description: Its maximum, as a percentage of its parent's.
                    type: number
                  weight:
                    type: number
                  maxParallelApps:
                    type: integer
                  defaultNodeLabel:
                    type: string
                  accessibleNodeLabels:
                    items:
                      type: string
                    type: array
                  preemption:
                    description: 'Default: false.'
                    type: boolean
                  intraQueuePreemption:
                    description: 'Default: false.'
                    type: boolean
                required:
                - capacity
                - usedCapacity
                - maxCapacity
                type: object
            type: object
        required: []
        x-kubernetes-validations:
        - rule: has(self.spec) && has(self.spec.path) || self.metadata.name.matches(r'^root(\.[^.\s]+){0,32}$')
          message: a Queue's name is its path, such as root.eng, at most 32 deep,
            unless spec.path is set
        - rule: 'has(self.spec) && has(self.spec.path) ? has(oldSelf.spec) && has(oldSelf.spec.path)
            && self.spec.path == oldSelf.spec.path : !(has(oldSelf.spec) && has(oldSelf.spec.path))'
          message: spec.path cannot be edited
