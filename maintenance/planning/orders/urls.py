from django.urls import path

from maintenance.planning.orders.views import board, corrections, lists, new, order, printing

urlpatterns = [
    path("board/", board.shop_board, name="board"),
    path("board/print/", printing.print_work, name="board_print"),
    path("board/stays/", lists.stay_list, name="stays"),
    path("board/stays/<int:pk>/", corrections.stay_page, name="stay"),
    path("board/release/<int:pk>/", board.release, name="release"),
    path("orders/", lists.order_list, name="orders"),
    path("orders/new/", new.new_order, name="order_new"),
    path("orders/schedule/", new.new_repair, name="order_schedule"),
    path("orders/paper/", new.paper_ticket, name="order_paper"),
    path("orders/steps/<int:pk>/", corrections.step_page, name="order_step"),
    path("orders/<int:pk>/report/", new.own_report, name="order_report"),
    path("orders/<int:pk>/", order.order_page, name="order"),
    path("orders/<int:pk>/print/", printing.print_order, name="order_print"),
]
