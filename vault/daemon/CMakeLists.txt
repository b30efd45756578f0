pixelcrypt_add_layer(pxc_vault_daemon STATIC
  acceptor.cpp audit.cpp batch_job.cpp client_socket.cpp connection.cpp connector.cpp daemon.cpp events.cpp
  items.cpp key_manager.cpp key_table.cpp listener.cpp log_writer.cpp metrics.cpp object_change.cpp page_job.cpp peer.cpp request.cpp
  scheduler.cpp self_test.cpp service.cpp session.cpp sessions.cpp worker.cpp)
target_link_libraries(pxc_vault_daemon PUBLIC pxc_vault_client pxc_vault_store PRIVATE pxc_vault_software)
