# Generated from operator/yarnkube/api by `make generate`.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: yarnapplications.yarnkube.dev
spec:
  group: yarnkube.dev
  scope: Namespaced
  names:
    kind: YarnApplication
    plural: yarnapplications
    singular: yarnapplication
    shortNames:
    - yapp
    categories:
    - yarnkube
  versions:
  - name: v1alpha1
    served: true
    storage: true
    subresources:
      status: {}
    additionalPrinterColumns:
    - name: User
      type: string
      jsonPath: .status.user
    - name: Queue
      type: string
      jsonPath: .status.queue
    - name: State
      type: string
      jsonPath: .status.state
    - name: Progress
      type: string
      jsonPath: .status.progress
    - name: Waits for
      type: string
      jsonPath: .status.conditions[?(@.status=='False')].reason
    - name: Age
      type: date
      jsonPath: .metadata.creationTimestamp
    - name: ID
      type: string
      jsonPath: .status.applicationId
      priority: 1
    - name: Priority
      type: string
      jsonPath: .status.priority
      priority: 1
    - name: Diagnostics
      type: string
      jsonPath: .status.diagnostics
      priority: 1
    selectableFields:
    - jsonPath: .status.applicationId
    - jsonPath: .status.state
    schema:
      openAPIV3Schema:
        description: 'Work for a queue: tasks of numbered containers, and a master
          if it wants one.'
        type: object
        properties:
          metadata:
            type: object
            properties:
              name:
                type: string
                maxLength: 253
          spec:
            description: 'Work for a queue: tasks of numbered containers, and a master
              if it wants one.'
            properties:
              queue:
                description: 'A leaf''s path, or its name if that is unique. Unset:
                  the placement rules, then `default`. An edit moves it.'
                maxLength: 1024
                type: string
              nodeLabel:
                description: Its partition. Unset is the queue's defaultNodeLabel.
                maxLength: 255
                pattern: ^([0-9a-zA-Z][0-9a-zA-Z_-]*)?$
                type: string
              priority:
                description: Higher goes first in its queue. It may be edited.
                maximum: 2147483647
                minimum: -2147483648
                type: integer
              blacklist:
                description: Where no more of its containers start. It may be edited.
                properties:
                  nodes:
                    description: By name, address or alias.
                    items:
                      maxLength: 260
                      minLength: 1
                      type: string
                    maxItems: 10000
                    type: array
                  racks:
                    items:
                      maxLength: 260
                      minLength: 1
                      type: string
                    maxItems: 10000
                    type: array
                type: object
              kill:
                description: 'True kills it, for good, and keeps the record. Default:
                  false.'
                type: boolean
              gangSize:
                description: 'This many containers of its first tasks start together,
                  or none does. Default: 0.'
                maximum: 2147483647
                minimum: 0
                type: integer
              lifetime:
                description: It is killed this long after its submission, as seconds
                  or like `2h`. The queue may set a lower maximum.
                minimum: 0
                pattern: ^(([0-9]+\.?[0-9]*|\.[0-9]+)|(([0-9]+\.?[0-9]*|\.[0-9]+)(ms|s|m|h|d))+)$
                x-kubernetes-preserve-unknown-fields: true
              ttlSecondsAfterFinished:
                description: How long it is kept after its end, with its pods and
                  their logs. Unset is the cluster's setting, a week.
                maximum: 2147483647
                minimum: 0
                type: integer
              workload:
                description: Set by yarnkube alone, on the record of plain pods. Such
                  an application has no tasks of its own.
                properties:
                  kind:
                    description: What makes its pods, such as Spark, Job or Deployment.
                      `Pods` are one user's that have no owner.
                    type: string
                  name:
                    type: string
                required:
                - kind
                - name
                type: object
              master:
                description: It starts first. Its exit 0 finishes the application
                  and stops the tasks; any other exit fails the attempt.
                properties:
                  template:
                    description: The pod to run. It cannot be edited.
                    properties:
                      metadata:
                        properties:
                          name:
                            description: Ignored, as in a Job.
                            type: string
                          labels:
                            additionalProperties:
                              type: string
                            type: object
                          annotations:
                            additionalProperties:
                              type: string
                            type: object
                        type: object
                      spec:
                        description: As in a Pod. Its requests are the container's
                          size, and a `cpu` of 1 is one vcore.
                        properties:
                          containers:
                            items:
                              properties:
                                name:
                                  type: string
                                resources:
                                  properties:
                                    requests:
                                      additionalProperties:
                                        minimum: 0
                                        pattern: ^(([0-9]+\.?[0-9]*|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][-+]?[0-9]{1,2})?)$
                                        x-kubernetes-preserve-unknown-fields: true
                                      type: object
                                    limits:
                                      additionalProperties:
                                        minimum: 0
                                        pattern: ^(([0-9]+\.?[0-9]*|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][-+]?[0-9]{1,2})?)$
                                        x-kubernetes-preserve-unknown-fields: true
                                      type: object
                                  type: object
                                  x-kubernetes-preserve-unknown-fields: true
                                env:
                                  description: YARNKUBE_INDEX and YARNKUBE_INPUT are
                                    put before these.
                                  items:
                                    type: object
                                    x-kubernetes-preserve-unknown-fields: true
                                  type: array
                                ports:
                                  items:
                                    type: object
                                    x-kubernetes-preserve-unknown-fields: true
                                  type: array
                              required:
                              - name
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                            minItems: 1
                            type: array
                          initContainers:
                            items:
                              properties:
                                name:
                                  type: string
                                resources:
                                  properties:
                                    requests:
                                      additionalProperties:
                                        minimum: 0
                                        pattern: ^(([0-9]+\.?[0-9]*|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][-+]?[0-9]{1,2})?)$
                                        x-kubernetes-preserve-unknown-fields: true
                                      type: object
                                    limits:
                                      additionalProperties:
                                        minimum: 0
                                        pattern: ^(([0-9]+\.?[0-9]*|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][-+]?[0-9]{1,2})?)$
                                        x-kubernetes-preserve-unknown-fields: true
                                      type: object
                                  type: object
                                  x-kubernetes-preserve-unknown-fields: true
                                env:
                                  description: YARNKUBE_INDEX and YARNKUBE_INPUT are
                                    put before these.
                                  items:
                                    type: object
                                    x-kubernetes-preserve-unknown-fields: true
                                  type: array
                                ports:
                                  items:
                                    type: object
                                    x-kubernetes-preserve-unknown-fields: true
                                  type: array
                              required:
                              - name
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                            type: array
                          restartPolicy:
                            description: 'With Never, a failed container uses up one
                              of its attempts and is placed afresh. Default: "Never".'
                            type: string
                          schedulerName:
                            description: 'Default: "yarnkube".'
                            type: string
                          nodeName:
                            description: 'Not allowed. Use `hosts` with `relaxLocality:
                              false`.'
                            type: string
                          affinity:
                            type: object
                            x-kubernetes-preserve-unknown-fields: true
                          volumes:
                            items:
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                            type: array
                          resources:
                            properties:
                              requests:
                                additionalProperties:
                                  minimum: 0
                                  pattern: ^(([0-9]+\.?[0-9]*|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][-+]?[0-9]{1,2})?)$
                                  x-kubernetes-preserve-unknown-fields: true
                                type: object
                              limits:
                                additionalProperties:
                                  minimum: 0
                                  pattern: ^(([0-9]+\.?[0-9]*|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][-+]?[0-9]{1,2})?)$
                                  x-kubernetes-preserve-unknown-fields: true
                                type: object
                            type: object
                            x-kubernetes-preserve-unknown-fields: true
                          overhead:
                            additionalProperties:
                              minimum: 0
                              pattern: ^(([0-9]+\.?[0-9]*|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][-+]?[0-9]{1,2})?)$
                              x-kubernetes-preserve-unknown-fields: true
                            type: object
                        required:
                        - containers
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                    required:
                    - spec
                    type: object
                  nodeLabel:
                    description: Its partition, in place of the application's. An
                      empty one is the default partition.
                    maxLength: 255
                    pattern: ^([0-9a-zA-Z][0-9a-zA-Z_-]*)?$
                    type: string
                  hosts:
                    description: The nodes that each container prefers, unless its
                      split names places of its own.
                    items:
                      maxLength: 260
                      minLength: 1
                      type: string
                    maxItems: 10000
                    type: array
                  racks:
                    description: The racks that each container prefers, unless its
                      split names places of its own.
                    items:
                      maxLength: 260
                      minLength: 1
                      type: string
                    maxItems: 10000
                    type: array
                  relaxLocality:
                    description: 'If false, it runs only on the named hosts and racks,
                      however long that takes. Default: true.'
                    type: boolean
                  maxAttempts:
                    description: 'The application fails when the master has failed
                      this often. Evictions count only if this is 1. Default: 2.'
                    maximum: 10000
                    minimum: 1
                    type: integer
                required:
                - template
                type: object
              tasks:
                description: Without a master, the application finishes when all of
                  these have succeeded.
                items:
                  properties:
                    template:
                      description: The pod to run. It cannot be edited.
                      properties:
                        metadata:
                          properties:
                            name:
                              description: Ignored, as in a Job.
                              type: string
                            labels:
                              additionalProperties:
                                type: string
                              type: object
                            annotations:
                              additionalProperties:
                                type: string
                              type: object
                          type: object
                        spec:
                          description: As in a Pod. Its requests are the container's
                            size, and a `cpu` of 1 is one vcore.
                          properties:
                            containers:
                              items:
                                properties:
                                  name:
                                    type: string
                                  resources:
                                    properties:
                                      requests:
                                        additionalProperties:
                                          minimum: 0
                                          pattern: ^(([0-9]+\.?[0-9]*|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][-+]?[0-9]{1,2})?)$
                                          x-kubernetes-preserve-unknown-fields: true
                                        type: object
                                      limits:
                                        additionalProperties:
                                          minimum: 0
                                          pattern: ^(([0-9]+\.?[0-9]*|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][-+]?[0-9]{1,2})?)$
                                          x-kubernetes-preserve-unknown-fields: true
                                        type: object
                                    type: object
                                    x-kubernetes-preserve-unknown-fields: true
                                  env:
                                    description: YARNKUBE_INDEX and YARNKUBE_INPUT
                                      are put before these.
                                    items:
                                      type: object
                                      x-kubernetes-preserve-unknown-fields: true
                                    type: array
                                  ports:
                                    items:
                                      type: object
                                      x-kubernetes-preserve-unknown-fields: true
                                    type: array
                                required:
                                - name
                                type: object
                                x-kubernetes-preserve-unknown-fields: true
                              minItems: 1
                              type: array
                            initContainers:
                              items:
                                properties:
                                  name:
                                    type: string
                                  resources:
                                    properties:
                                      requests:
                                        additionalProperties:
                                          minimum: 0
                                          pattern: ^(([0-9]+\.?[0-9]*|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][-+]?[0-9]{1,2})?)$
                                          x-kubernetes-preserve-unknown-fields: true
                                        type: object
                                      limits:
                                        additionalProperties:
                                          minimum: 0
                                          pattern: ^(([0-9]+\.?[0-9]*|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][-+]?[0-9]{1,2})?)$
                                          x-kubernetes-preserve-unknown-fields: true
                                        type: object
                                    type: object
                                    x-kubernetes-preserve-unknown-fields: true
                                  env:
                                    description: YARNKUBE_INDEX and YARNKUBE_INPUT
                                      are put before these.
                                    items:
                                      type: object
                                      x-kubernetes-preserve-unknown-fields: true
                                    type: array
                                  ports:
                                    items:
                                      type: object
                                      x-kubernetes-preserve-unknown-fields: true
                                    type: array
                                required:
                                - name
                                type: object
                                x-kubernetes-preserve-unknown-fields: true
                              type: array
                            restartPolicy:
                              description: 'With Never, a failed container uses up
                                one of its attempts and is placed afresh. Default:
                                "Never".'
                              type: string
                            schedulerName:
                              description: 'Default: "yarnkube".'
                              type: string
                            nodeName:
                              description: 'Not allowed. Use `hosts` with `relaxLocality:
                                false`.'
                              type: string
                            affinity:
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                            volumes:
                              items:
                                type: object
                                x-kubernetes-preserve-unknown-fields: true
                              type: array
                            resources:
                              properties:
                                requests:
                                  additionalProperties:
                                    minimum: 0
                                    pattern: ^(([0-9]+\.?[0-9]*|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][-+]?[0-9]{1,2})?)$
                                    x-kubernetes-preserve-unknown-fields: true
                                  type: object
                                limits:
                                  additionalProperties:
                                    minimum: 0
                                    pattern: ^(([0-9]+\.?[0-9]*|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][-+]?[0-9]{1,2})?)$
                                    x-kubernetes-preserve-unknown-fields: true
                                  type: object
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                            overhead:
                              additionalProperties:
                                minimum: 0
                                pattern: ^(([0-9]+\.?[0-9]*|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][-+]?[0-9]{1,2})?)$
                                x-kubernetes-preserve-unknown-fields: true
                              type: object
                          required:
                          - containers
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                      required:
                      - spec
                      type: object
                    nodeLabel:
                      description: Its partition, in place of the application's. An
                        empty one is the default partition.
                      maxLength: 255
                      pattern: ^([0-9a-zA-Z][0-9a-zA-Z_-]*)?$
                      type: string
                    hosts:
                      description: The nodes that each container prefers, unless its
                        split names places of its own.
                      items:
                        maxLength: 260
                        minLength: 1
                        type: string
                      maxItems: 10000
                      type: array
                    racks:
                      description: The racks that each container prefers, unless its
                        split names places of its own.
                      items:
                        maxLength: 260
                        minLength: 1
                        type: string
                      maxItems: 10000
                      type: array
                    relaxLocality:
                      description: 'If false, it runs only on the named hosts and
                        racks, however long that takes. Default: true.'
                      type: boolean
                    name:
                      maxLength: 63
                      pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                      type: string
                    count:
                      description: How many containers, if it has no splits; unset
                        is 1. It may be edited, and the highest indexes go first.
                      maximum: 1000000
                      minimum: 0
                      type: integer
                    splits:
                      description: One container each. More than 1,000 go in splitsFrom.
                      items:
                        properties:
                          hosts:
                            description: The nodes that have its data, by name, address
                              or alias.
                            items:
                              maxLength: 260
                              minLength: 1
                              type: string
                            maxItems: 10000
                            type: array
                          racks:
                            description: The racks that have its data, besides those
                              of the hosts.
                            items:
                              maxLength: 260
                              minLength: 1
                              type: string
                            maxItems: 10000
                            type: array
                          input:
                            description: Given to the container as YARNKUBE_INPUT.
                            maxLength: 32768
                            type: string
                        type: object
                      maxItems: 1000
                      type: array
                    splitsFrom:
                      description: Immutable ConfigMaps of this namespace. Each value,
                        in the order of the keys, is a JSON list of splits.
                      items:
                        maxLength: 253
                        pattern: ^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$
                        type: string
                      maxItems: 1000
                      minItems: 1
                      type: array
                    after:
                      description: The tasks that must succeed before this one starts.
                      items:
                        maxLength: 63
                        pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                        type: string
                      maxItems: 100
                      type: array
                    maxAttempts:
                      description: 'The application fails when one container has failed
                        this often. Evictions and lost nodes do not count. Default:
                        4.'
                      maximum: 10000
                      minimum: 1
                      type: integer
                  required:
                  - template
                  - name
                  type: object
                maxItems: 100
                type: array
                x-kubernetes-list-map-keys:
                - name
                x-kubernetes-list-type: map
            type: object
          status:
            description: What the scheduler reports.
            properties:
              applicationId:
                description: YARN's form. It also gives the order of submission.
                type: string
              user:
                description: Who submitted it.
                type: string
              queue:
                description: The path of the queue that it runs in.
                type: string
              requestedQueue:
                description: The spec.queue that this came from.
                type: string
              priority:
                description: The priority that it runs at.
                type: integer
              state:
                enum:
                - ACCEPTED
                - RUNNING
                - FINISHED
                - FAILED
                - KILLED
                type: string
              finalStatus:
                enum:
                - UNDEFINED
                - SUCCEEDED
                - FAILED
                - KILLED
                type: string
              diagnostics:
                description: What it waits for, or why it ended.
                type: string
              progress:
                description: How many containers have succeeded, of how many.
                type: string
              locality:
                description: How near their data its running and succeeded containers
                  are.
                properties:
                  nodeLocal:
                    description: 'Default: 0.'
                    type: integer
                  rackLocal:
                    description: 'Default: 0.'
                    type: integer
                  offSwitch:
                    description: 'Default: 0.'
                    type: integer
                type: object
              unknownHosts:
                description: Some of the hosts that it names and that are not in the
                  cluster.
                items:
                  type: string
                type: array
              usage:
                description: What it has consumed, for chargeback. It is final once
                  the application has ended.
                properties:
                  memorySeconds:
                    description: 'In MiB-seconds, until `time`. Default: 0.'
                    type: integer
                  vcoreSeconds:
                    description: 'Default: 0.'
                    type: integer
                  time:
                    format: date-time
                    type: string
                  held:
                    description: What it has held since then.
                    additionalProperties:
                      type: string
                    type: object
                  preempted:
                    description: What preemption has taken from it.
                    properties:
                      containers:
                        description: 'Default: 0.'
                        type: integer
                      masters:
                        description: 'Default: 0.'
                        type: integer
                      memoryMb:
                        description: 'Default: 0.'
                        type: integer
                      millicores:
                        description: 'Default: 0.'
                        type: integer
                    type: object
                required:
                - time
                type: object
              launchTime:
                description: When it was first RUNNING.
                format: date-time
                type: string
              finishTime:
                format: date-time
                type: string
              tasks:
                items:
                  properties:
                    name:
                      type: string
                    nodeLabel:
                      type: string
                    count:
                      description: 'Default: 0.'
                      type: integer
                    waiting:
                      description: 'Default: 0.'
                      type: integer
                    running:
                      description: 'Default: 0.'
                      type: integer
                    succeeded:
                      description: 'Default: 0.'
                      type: integer
                    succeededIndexes:
                      description: Like `0-4,7`. These never run again.
                      type: string
                    succeededLocality:
                      properties:
                        nodeLocal:
                          description: 'Default: 0.'
                          type: integer
                        rackLocal:
                          description: 'Default: 0.'
                          type: integer
                        offSwitch:
                          description: 'Default: 0.'
                          type: integer
                      type: object
                    retries:
                      items:
                        properties:
                          indexes:
                            type: string
                          attempt:
                            description: The number of their present or next container,
                              from 0.
                            type: integer
                          failures:
                            description: How many of the earlier ones count against
                              maxAttempts.
                            type: integer
                        required:
                        - indexes
                        - attempt
                        - failures
                        type: object
                      type: array
                  required:
                  - name
                  type: object
                type: array
              conditions:
                description: Scheduled is false while containers wait. Complete and
                  Failed are as on a Job.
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
              observedGeneration:
                type: integer
            type: object
        required:
        - spec
        x-kubernetes-validations:
        - rule: self.metadata.name.size() <= 63
          message: the name labels its pods, so it has at most 63 characters
