// libcudnn_graph.so.9. It only has to exist, since the double of libcudnn.so.9 does all the work itself.
