apiVersion: v2
name: yarnkube
description: Hadoop YARN's scheduler as a Kubernetes operator
type: application
version: 0.1.0
appVersion: 0.1.0
kubeVersion: ">=1.33.0-0"
keywords: [scheduler, batch, hadoop, yarn, queues]
annotations:
  artifacthub.io/license: Apache-2.0
