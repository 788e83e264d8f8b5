<configuration>
  <property>
    <name>yarn.scheduler.capacity.resource-calculator</name>
    <value>org.apache.hadoop.yarn.util.resource.DominantResourceCalculator</value>
  </property>
  <property><name>yarn.scheduler.capacity.maximum-applications</name><value>4000</value></property>
  <property>
    <name>yarn.scheduler.capacity.queue-mappings</name>
    <value>u:etl:nightly,g:science:root.Data_Science.notebooks,u:%user:%primary_group</value>
  </property>
  <property><name>yarn.scheduler.capacity.root.queues</name><value>Data_Science, batch,default,idle</value></property>
  <property><name>yarn.scheduler.capacity.root.acl_submit_applications</name><value> </value></property>
  <property><name>yarn.scheduler.capacity.root.acl_administer_queue</name><value> ops</value></property>
  <property><name>yarn.scheduler.capacity.root.accessible-node-labels.GPU.capacity</name><value>100</value></property>
  <property><name>yarn.scheduler.capacity.root.Data_Science.capacity</name><value>33.334</value></property>
  <property><name>yarn.scheduler.capacity.root.Data_Science.maximum-capacity</name><value>60</value></property>
  <property><name>yarn.scheduler.capacity.root.Data_Science.queues</name><value>notebooks,training</value></property>
  <property><name>yarn.scheduler.capacity.root.Data_Science.accessible-node-labels</name><value>GPU</value></property>
  <property>
    <name>yarn.scheduler.capacity.root.Data_Science.accessible-node-labels.GPU.capacity</name>
    <value>75</value>
  </property>
  <property><name>yarn.scheduler.capacity.root.Data_Science.acl_administer_queue</name><value>${lead}</value></property>
  <property><name>yarn.scheduler.capacity.root.Data_Science.notebooks.capacity</name><value>1</value></property>
  <property><name>yarn.scheduler.capacity.root.Data_Science.notebooks.maximum-capacity</name><value>50</value></property>
  <property>
    <name>yarn.scheduler.capacity.root.Data_Science.notebooks.accessible-node-labels</name>
    <value> </value>
  </property>
  <property>
    <name>yarn.scheduler.capacity.root.Data_Science.notebooks.acl_submit_applications</name>
    <value> science</value>
  </property>
  <property><name>yarn.scheduler.capacity.root.Data_Science.training.capacity</name><value>99</value></property>
  <property>
    <name>yarn.scheduler.capacity.root.Data_Science.training.accessible-node-labels.GPU.capacity</name>
    <value>100</value>
  </property>
  <property>
    <name>yarn.scheduler.capacity.root.Data_Science.training.accessible-node-labels.GPU.maximum-capacity</name>
    <value>100</value>
  </property>
  <property>
    <name>yarn.scheduler.capacity.root.Data_Science.training.default-node-label-expression</name>
    <value>GPU</value>
  </property>
  <property>
    <name>yarn.scheduler.capacity.root.Data_Science.training.acl_submit_applications</name>
    <value>ana, science</value>
  </property>
  <property><name>yarn.scheduler.capacity.root.batch.capacity</name><value>10</value></property>
  <property><name>yarn.scheduler.capacity.root.batch.capacity</name><value>33.333</value></property>
  <property><name>yarn.scheduler.capacity.root.batch.maximum-capacity</name><value>-1</value></property>
  <property><name>yarn.scheduler.capacity.root.batch.queues</name><value>nightly,retired</value></property>
  <property>
    <name>yarn.scheduler.capacity.root.batch.accessible-node-labels.GPU.capacity</name>
    <value>25</value>
  </property>
  <property>
    <name>yarn.scheduler.capacity.root.batch.accessible-node-labels.GPU.maximum-capacity</name>
    <value>50</value>
  </property>
  <property><name>yarn.scheduler.capacity.root.batch.nightly.capacity</name><value>80</value></property>
  <property>
    <name>yarn.scheduler.capacity.root.batch.nightly.accessible-node-labels.GPU.capacity</name>
    <value>100</value>
  </property>
  <property>
    <name>yarn.scheduler.capacity.root.batch.nightly.acl_submit_applications</name>
    <value>etl,*</value>
  </property>
  <property>
    <name>yarn.scheduler.capacity.root.batch.nightly.acl_administer_queue</name>
    <value>%user oncall</value>
  </property>
  <property><name>yarn.scheduler.capacity.root.batch.retired.capacity</name><value>20</value></property>
  <property><name>yarn.scheduler.capacity.root.batch.retired.state</name><value>STOPPED</value></property>
  <property><name>yarn.scheduler.capacity.root.batch.retired.acl_submit_applications</name><value>*</value></property>
  <property><name>yarn.scheduler.capacity.root.default.capacity</name><value>33.333</value></property>
  <property><name>yarn.scheduler.capacity.root.default.acl_submit_applications</name><value>nobody *</value></property>
  <property><name>yarn.scheduler.capacity.root.default.acl_administer_jobs</name><value>*</value></property>
  <property><name>yarn.scheduler.capacity.root.idle.capacity</name><value>0</value></property>
  <property><name>yarn.scheduler.capacity.root.idle.acl_submit_applications</name><value>*</value></property>
  <property><name>yarn.scheduler.capacity.root.forgotten.capacity</name><value>40</value></property>
</configuration>
