<configuration>
  <property><name>yarn.scheduler.capacity.root.queues</name><value>ETL,adhoc</value></property>
  <property><name>yarn.scheduler.capacity.root.acl_submit_applications</name><value> </value></property>
  <property><name>yarn.scheduler.capacity.root.acl_administer_queue</name><value> ops</value></property>
  <property><name>yarn.scheduler.capacity.queue-mappings</name><value>u:airflow:ETL,g:analysts:adhoc</value></property>

  <property><name>yarn.scheduler.capacity.root.ETL.capacity</name><value>70</value></property>
  <property><name>yarn.scheduler.capacity.root.ETL.user-limit-factor</name><value>2</value></property>
  <property><name>yarn.scheduler.capacity.root.ETL.acl_submit_applications</name><value>airflow</value></property>

  <property><name>yarn.scheduler.capacity.root.adhoc.capacity</name><value>30</value></property>
  <property><name>yarn.scheduler.capacity.root.adhoc.maximum-capacity</name><value>60</value></property>
  <property><name>yarn.scheduler.capacity.root.adhoc.ordering-policy</name><value>fair</value></property>
  <property><name>yarn.scheduler.capacity.root.adhoc.acl_submit_applications</name><value> analysts</value></property>
  <property><name>yarn.scheduler.capacity.root.adhoc.acl_administer_jobs</name><value>*</value></property>
</configuration>
