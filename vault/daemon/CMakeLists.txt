add_library(pxc_vault_daemon STATIC
  audit.cpp batch_job.cpp client_socket.cpp connection.cpp connector.cpp daemon.cpp door.cpp events.cpp keeper.cpp
  key_table.cpp listener.cpp log_writer.cpp metrics.cpp page_job.cpp peer.cpp request.cpp scheduler.cpp service.cpp
  tenancies.cpp tenant.cpp worker.cpp)
target_link_libraries(pxc_vault_daemon PUBLIC pxc_vault_client pxc_vault_keys pxc_vault_store)
