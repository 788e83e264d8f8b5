<configuration>
  <property><name>lead</name><value>grace</value></property>
  <property><name>yarn.acl.enable</name><value>true</value></property>
  <property><name>yarn.admin.acl</name><value>yarn admins</value></property>
  <property><name>yarn.node-labels.enabled</name><value>true</value></property>
  <property><name>yarn.resourcemanager.scheduler.monitor.enable</name><value>true</value></property>
  <property><name>yarn.scheduler.maximum-allocation-mb</name><value>65536</value></property>
  <property><name>yarn.scheduler.maximum-allocation-vcores</name><value>16</value></property>
  <property><name>yarn.nodemanager.local-dirs</name><value>/data/${undefined}/yarn</value></property>
</configuration>
